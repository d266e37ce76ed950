#pragma once

#include <cupti_callbacks.h>

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace warpline {

/// Follows CUPTI's callbacks of NVTX calls, to know whether a range of one name is open on any thread.
class RangeTrigger {
public:
    explicit RangeTrigger(std::string name) : m_name(std::move(name)) {}

    static std::span<const CUpti_CallbackId> callbacks();
    /// Whether the call has opened or closed such a range.
    bool onCall(CUpti_CallbackId id, const CUpti_NvtxData& data);
    bool isInside() const;

private:
    bool names(const char* text) const;
    bool names(const wchar_t* text) const;
    bool isNameIn(const void* attributes) const;
    void push(const void* domain, bool matches);
    void pop(const void* domain);
    void start(const CUpti_NvtxData& data, bool matches);

    std::string m_name;
    mutable std::mutex m_mutex;
    std::set<const void*> m_handles; ///< Of registered strings that are the name.
    /// By thread and domain, how deep the pushes go from the outermost one with the name.
    std::map<std::pair<pthread_t, const void*>, int> m_depths;
    std::set<std::uint64_t> m_started;
};

} // namespace warpline
