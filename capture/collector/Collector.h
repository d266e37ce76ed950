#pragma once

#include "capture/CaptureSettings.h"
#include "capture/collector/BufferPool.h"
#include "capture/collector/CallWatcher.h"
#include "capture/collector/Samplers.h"

#include <atomic>
#include <condition_variable>

namespace warpline {

/// Records one process: subscribes to CUPTI, has it deliver its buffers on a timer, and decodes them to a journal.
///
/// It must never harm its host. No exception leaves it, it is never destroyed, and when something fails it notes why
/// and stops recording while the program runs on.
class Collector {
public:
    /// The process's collector, started by the first call. Null if this process is not being recorded.
    static Collector* start() noexcept;

    /// Connects one shared object's NVTX calls to CUPTI.
    bool attachNvtx(void* exportTable, int nvtxVersion) const noexcept;

    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;
    ~Collector() = delete;

private:
    explicit Collector(CaptureSettings settings);

    void subscribe();
    void enableUnifiedMemory();
    void onNewContext(CUcontext context);
    /// Starts or stops the records of activity. Those that describe devices, streams and names go on.
    void setGate(bool isOpen);
    DecoderHost decoderHost();

    static void CUPTIAPI onBufferRequested(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords) noexcept;
    static void CUPTIAPI onBufferCompleted(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                                           std::size_t size, std::size_t used) noexcept;
    static void CUPTIAPI onCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                    const void* data) noexcept;
    void onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);
    static void endSampling() noexcept;
    static void onExit() noexcept;
    static void beforeFork() noexcept;
    static void afterFork() noexcept;

    void flushOnTimer();
    void flush(std::uint32_t flags);
    void completeDevices();
    void close();

    /// Runs `write` on the journal under the lock, if it is still open. A failure ends the recording.
    void withJournal(const std::function<void(JournalWriter&)>& write) noexcept;
    void warn(const std::string& message) noexcept;
    /// False in a forked child, where our thread and CUPTI's are gone and their locks may be held for ever.
    bool isInOwnProcess() const;

    CaptureSettings m_settings;
    int m_pid;
    std::optional<Cupti> m_cupti;
    std::optional<CallWatcher> m_watcher;
    std::atomic<bool> m_isWatching = false;  ///< The watcher is whole.
    std::vector<CUpti_ActivityKind> m_kinds; ///< Those that the gate controls.
    BufferPool m_buffers;
    Samplers m_samplers;
    std::once_flag m_unifiedMemoryEnabled;

    std::mutex m_gateMutex;
    std::atomic<bool> m_isGateOpen = false;
    std::atomic<bool> m_isStopping = false; ///< The recording is over, whatever the program asks.

    std::mutex m_journalMutex; ///< Never held while CUPTI is asked to flush, since that calls back.
    std::optional<JournalWriter> m_journal;
    std::optional<RecordDecoder> m_decoder;
    std::uint32_t m_deliveringThread = 0;

    std::mutex m_notesMutex; ///< For what callbacks leave for others to pick up.
    std::set<std::string> m_cuptiErrors;
    std::atomic<bool> m_cuptiIsGone = false;  ///< After a fatal error it shuts itself down.
    std::set<std::uint32_t> m_createdStreams; ///< Made by the program, with no record seen yet.

    std::mutex m_timerMutex;
    std::condition_variable m_timerWake;
    bool m_exiting = false;
    bool m_timerIsDone = false;
    std::timed_mutex m_flushMutex;
    std::vector<Device> m_incompleteDevices;
    std::atomic<std::uint32_t> m_timerThread = 0;
    std::atomic<bool> m_closed = false;
};

} // namespace warpline
