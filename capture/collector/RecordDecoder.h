#pragma once

#include "core/model/CuptiValues.h"
#include "core/store/JournalWriter.h"

#include <cupti_activity.h>

#include <functional>
#include <optional>
#include <set>
#include <utility>

namespace warpline {

/// What is known of a call beyond its record.
struct CallNote {
    std::string stack;
    std::uint32_t stream = 0; ///< Of a host callback.
};

/// What the decoder must ask of the process that it is in.
struct DecoderHost {
    std::uint32_t cuptiVersion = 0;
    /// CUPTI's name for a call; null if it has none.
    std::function<const char*(CUpti_CallbackDomain, std::uint32_t callbackId)> callbackName;
    /// Whether the program made this stream itself. Asked once for each stream.
    std::function<bool(std::uint32_t streamId)> programCreatedStream;
    /// Whether a thread is the collector's, so that its calls are not the program's.
    std::function<bool(std::uint32_t threadId)> isOurThread;
    /// Whether a thread is CUPTI's worker, whose overhead costs the program nothing.
    std::function<bool(std::uint32_t threadId)> isDeliveringThread;
    /// The name that the system has for a thread; empty if it has none of its own.
    std::function<std::string(std::uint32_t threadId)> threadName;
    std::function<CallNote(const CUpti_ActivityAPI&)> noteOn = [](const CUpti_ActivityAPI&) { return CallNote(); };
};

/// Writes CUPTI's activity records to a journal. Records point into CUPTI's memory, so they must be decoded as they
/// are delivered.
class RecordDecoder {
public:
    RecordDecoder(JournalWriter& journal, DecoderHost host) : m_journal(journal), m_host(std::move(host)) {}

    void decode(const CUpti_Activity& record);
    /// After the last record of a buffer. Flushes the journal.
    void endBuffer(std::uint64_t droppedRecords);

    /// The devices that were described since the last call.
    std::vector<Device> takeNewDevices() { return std::exchange(m_newDevices, {}); }

private:
    struct RecordedEvent {
        Track track;
        std::uint32_t correlation = 0;
        std::uint64_t joinId = 0;
    };

    void decodeCall(const CUpti_ActivityAPI& call);
    void decodeKernel(const CUpti_ActivityKernel9& kernel);
    void decodeWork(const auto& work, Signature signature, std::uint32_t correlation, std::uint64_t bytes);
    void decodeCopy(const auto& copy, std::uint32_t correlation);
    void decodeMemory(const CUpti_ActivityMemory3& memory);
    void decodeUnifiedMemory(const CUpti_ActivityUnifiedMemoryCounter2& counter);
    void decodeSynchronization(const CUpti_ActivitySynchronization& sync);
    void decodeCudaEvent(const CUpti_ActivityCudaEvent& event);
    void decodeOverhead(const CUpti_ActivityOverhead& overhead);
    void decodeMarker(const CUpti_ActivityMarker2& marker);
    void decodeName(const CUpti_ActivityName& name);
    void decodeDevice(const CUpti_ActivityDevice4& device);
    void decodeContext(const CUpti_ActivityContext& context);
    void decodeStream(const CUpti_ActivityStream& stream);

    void add(const Track& track, const Signature& signature, std::uint64_t start, std::uint64_t end, Event rest);
    Signature named(Signature signature);
    void noteThread(std::uint32_t thread);
    std::uint64_t unwrap(std::uint32_t correlation);

    JournalWriter& m_journal;
    DecoderHost m_host;
    std::uint64_t m_newestCorrelation = 0;
    std::uint64_t m_untimed = 0;
    std::set<std::uint32_t> m_namedThreads;
    std::vector<Device> m_devices;
    std::vector<NvLinkRecord> m_nvLinks; ///< Waiting for the record of a device at either end.
    std::vector<Device> m_newDevices;
    std::vector<Stream> m_implicitStreams;     ///< In this buffer, and not made by the program.
    std::vector<RecordedEvent> m_awaitingCall; ///< CUDA events have no time until their call's record follows.
};

} // namespace warpline
