#pragma once

#include "capture/collector/Cupti.h"
#include "capture/collector/PythonStack.h"
#include "capture/collector/RecordDecoder.h"
#include "core/model/RecordProtocol.h"

#include <array>
#include <map>
#include <mutex>
#include <unordered_map>

namespace warpline {

/// Learns from CUPTI's callbacks what its records of calls lack: where the program made a slow call, and into which
/// stream it put a host callback. It keeps that until the call's record is decoded.
class CallWatcher {
public:
    CallWatcher(const Cupti& cupti, CUpti_SubscriberHandle subscriber, const CaptureSwitches& switches);

    /// On the program's thread, before and after each call that is watched.
    void onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);
    /// On the thread that decodes.
    CallNote takeNote(const CUpti_ActivityAPI& call);

private:
    enum class Interest : std::uint8_t { None, Stack, StackIfSlow, Stream, PerThreadStream };

    struct RawNote {
        std::string pythonStack;
        std::vector<std::uintptr_t> nativeStack;
        std::uint32_t stream = 0;
    };

    /// Twice what CUDA 13 has in either API.
    static constexpr std::size_t mostCallbackIds = 2048;

    static Interest interestIn(std::string_view callbackName, const CaptureSwitches& switches);
    void note(bool isRuntime, std::uint32_t correlation, std::uint32_t stream, bool takesStack);

    const Cupti& m_cupti;
    bool m_takesStacks;
    PythonStack m_python;
    std::array<std::array<Interest, mostCallbackIds>, 2> m_interests{}; ///< Of the driver, and of the runtime.
    std::mutex m_mutex;
    std::unordered_map<std::uint64_t, RawNote> m_notes;
    std::map<std::vector<std::uintptr_t>, std::string> m_described; ///< Only the decoding thread uses it.
};

} // namespace warpline
