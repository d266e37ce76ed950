#pragma once

#include "capture/collector/BufferPool.h"
#include "capture/collector/CallWatcher.h"
#include "capture/collector/DirectiveLog.h"
#include "capture/collector/Gatekeeper.h"
#include "capture/collector/GraphWatcher.h"
#include "capture/collector/RangeLog.h"
#include "capture/collector/RangeTrigger.h"
#include "capture/collector/RecordDecoder.h"
#include "capture/collector/Samplers.h"
#include "capture/collector/communication/CollectiveLog.h"
#include "capture/collector/operators/OperatorWatcher.h"

namespace warpline {

/// All that we ask of CUPTI, and all that it calls back. There is one in a process at most, and it is never destroyed.
class Subscription {
public:
    Subscription(const CaptureSettings& settings, JournalWriter& journal, Samplers::WithJournal withJournal);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription() = delete;

    /// An armed run then has nothing of CUPTI's switched on.
    void begin();
    /// Connects one shared object's NVTX calls to CUPTI.
    bool attachNvtx(void* exportTable, int nvtxVersion);

    /// Safe in a signal handler.
    static bool isThisThreadLaunching() noexcept;
    /// Returns once the last samples are in the journal.
    static void endSampling() noexcept;
    /// Adds to the journal the calls so far, and provisionally what a sudden end would leave open. Never waits for
    /// CUPTI.
    void writeDown(JournalWriter& journal, const ProcessState& state);

    // These are for one thread, and can block as long as a launch does.

    void adoptThisThread();
    /// At each trigger of an armed run, once the journal is the new part's.
    void attach();
    /// Once a period.
    void advance(Time now);
    /// Has CUPTI deliver the buffers whose work has finished.
    void flush();
    /// For a program that runs on: nothing more is recorded.
    void stop();
    /// Takes what CUPTI has left, finished or not.
    void takeTheRest();
    /// After both of those: switches the callbacks off. CUPTI is never finalised under a program that uses the GPU: a
    /// graph that it has traced fails at its next launch then, and other threads that are in CUDA calls crash.
    void leave();

    const RecordClock& clock() const { return m_cupti.clock; }
    /// Whether CUPTI still has work that was launched before `time`, by that clock.
    bool holdsWorkFrom(Time time) const { return !m_cuptiIsGone && m_buffers.lentSince().value_or(timeLimit) < time; }
    /// After a fatal error CUPTI shuts itself down.
    bool isBroken() const { return m_cuptiIsGone; }

private:
    void subscribe();
    bool isRecording() const { return m_gate.isOpen() && !m_isOver; }
    /// If not, it is broken, or no trigger has come yet.
    bool hasCupti() const { return !m_cuptiIsGone && m_isSubscribed; }
    void configure() const;
    DecoderHost decoderHost();

    static void CUPTIAPI onBufferRequested(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords) noexcept;
    static void CUPTIAPI onBufferCompleted(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                                           std::size_t size, std::size_t used) noexcept;

    // In SubscriptionCallbacks.cpp.
    void enableCallbacks();
    static void CUPTIAPI onCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                    const void* data) noexcept;
    void onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call);
    void onNvtx(CUpti_CallbackId id, const CUpti_NvtxData& call);
    void onResource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
    void enableUnifiedMemory();

    static void beforeFork() noexcept;
    static void afterFork() noexcept;

    bool hasAnythingOpen();
    void flushWith(std::uint32_t flags);
    void completeDevices();
    void warn(const std::string& message) const;

    const CaptureSettings& m_settings;
    Samplers::WithJournal m_withJournal;
    Cupti m_cupti;
    CUpti_SubscriberHandle m_subscriber = nullptr;
    CallTable m_calls;
    CallWatcher m_watcher;
    Gatekeeper m_gate;
    GraphWatcher m_graphs;
    std::unique_ptr<OperatorWatcher> m_operators; ///< Null unless they are wanted.
    CollectiveLog m_collectives;
    DirectiveLog m_directives;
    RangeLog m_ranges;
    RangeTrigger m_trigger;
    BufferPool m_buffers;
    Samplers m_samplers;
    std::once_flag m_unifiedMemoryEnabled;
    std::atomic<bool> m_isSubscribed = false;
    std::atomic<bool> m_hasContext = false;
    std::atomic<bool> m_isOver = false;
    std::atomic<bool> m_cuptiIsGone = false;
    std::atomic<std::uint32_t> m_ownThread = 0;
    std::timed_mutex m_flushMutex;
    std::vector<Device> m_incompleteDevices;

    // Under the journal's lock.
    std::unique_ptr<RecordDecoder> m_decoder;
    std::uint32_t m_deliveringThread = 0;
    ProcessState m_state;
    Time m_provisionalAt = 0; ///< When provisional events were last written; 0 if there are none.

    std::mutex m_notesMutex; ///< For what callbacks leave for others to pick up.
    std::set<std::string> m_cuptiErrors;
    std::set<std::uint32_t> m_createdStreams; ///< Made by the program, with no record seen yet.
};

} // namespace warpline
