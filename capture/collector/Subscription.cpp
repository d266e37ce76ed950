#include "capture/collector/Subscription.h"

#include "capture/collector/ThisProcess.h"
#include "capture/collector/communication/MpiWatcher.h"
#include "capture/collector/communication/NcclWatcher.h"

#include <dlfcn.h>

#include <array>
#include <chrono>

namespace warpline {
namespace {

Subscription* subscription = nullptr; // CUPTI's buffer callbacks carry no context.

thread_local std::array<std::timed_mutex*, 2> heldForFork{};

constexpr std::array descriptiveKinds{CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT,
                                      CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_NAME};

/// Only a disk that stalls lets this much pile up. Beyond it CUPTI is refused, and counts the records that it drops.
constexpr std::size_t mostLentBytes = std::size_t{256} << 20;

constexpr int perThreadBuffers = 9; // An attribute that the headers name from CUDA 12.3 on.
#if CUPTI_API_VERSION >= 21
static_assert(perThreadBuffers == CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER);
#endif

// CUPTI's versions.
constexpr std::uint32_t flushesThreadBuffersSafely = 26; // CUDA 12.8
constexpr std::uint32_t survivesRefusal = 27;            // CUDA 12.9

} // namespace

Subscription::Subscription(const CaptureSettings& settings, JournalWriter& journal, Samplers::WithJournal withJournal)
    : m_settings(settings),
      m_withJournal(std::move(withJournal)),
      m_cupti(settings.cuptiPath),
      m_calls(
          [this](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
              const char* name = nullptr;
              return m_settings.switches.apiCalls && m_cupti.getCallbackName(domain, id, &name) == CUPTI_SUCCESS
                         ? name
                         : nullptr;
          },
          settings.switches),
      m_watcher(m_cupti, m_calls),
      m_gate(m_cupti, settings),
      m_graphs(
          [this](CUgraphNode node) {
              std::uint64_t id = 0;
              return m_cupti.getGraphNodeId(node, &id) == CUPTI_SUCCESS ? id : 0;
          },
          [this](std::uint64_t before, std::uint64_t after) {
              if (m_operators)
                  m_operators->onNewNodeId(before, after);
          }),
      m_operators(settings.switches.operators ? std::make_unique<OperatorWatcher>(m_cupti, m_gate, settings) : nullptr),
      m_collectives(m_cupti.clock, [this] { return isRecording(); }),
      m_directives(m_cupti.clock, [this] { return isRecording(); }),
      m_ranges(m_cupti.clock, [this] { return isRecording(); }),
      m_trigger(settings.nvtxRange),
      m_samplers(
          settings, m_cupti.clock, [this](const auto& write) { m_withJournal(write); }, endSampling,
          [this] { return m_gate.hasOpened(); }),
      m_decoder(std::make_unique<RecordDecoder>(journal, decoderHost()))
{
    subscription = this;
    journal.add(m_cupti.loaded);
}

void Subscription::subscribe()
{
    m_cupti.check(m_cupti.subscribe(&m_subscriber, onCallback, this), "be subscribed to");
    m_isSubscribed = true;
    configure();
}

void Subscription::attach()
{
    // What was left over from the last part has no end, or no launch.
    m_collectives.restart();
    m_withJournal([&](JournalWriter& journal) {
        m_decoder = std::make_unique<RecordDecoder>(journal, decoderHost());
        m_watcher.restart();
        m_state = {};
        m_provisionalAt = 0;
    });
    if (!m_isSubscribed)
        subscribe();
    m_isOver = false;
    // A context's record says which of the streams before it is the default one.
    for (const CUpti_ActivityKind kind :
         {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_CONTEXT})
        m_cupti.check(m_cupti.enableAndDump(kind), "describe what the program has made so far");
    enableCallbacks();
    m_gate.begin();
    if (m_settings.switches.mpi)
        watchMpi(m_collectives);
}

void Subscription::begin()
{
    if (m_settings.isArmed) {
        m_isOver = true;
        // Asking it anything has started it, which slows launches. There is no context yet, and subscribing tells that
        // no other profiler has it. Older ones crash when they are started again.
        if (m_cupti.loaded.version >= Cupti::stopsKernelTracingSafely &&
            m_cupti.subscribe(&m_subscriber, onCallback, this) == CUPTI_SUCCESS)
            m_cupti.finalize();
    } else {
        subscribe();
        enableCallbacks();
        for (const CUpti_ActivityKind kind : descriptiveKinds)
            m_cupti.check(m_cupti.enable(kind), "record activity of kind " + std::to_string(kind));
        m_gate.begin();
    }
    ::pthread_atfork(beforeFork, afterFork, nullptr);
    if (m_operators)
        m_operators->begin();
    if (m_settings.switches.mpi)
        watchMpi(m_collectives);
}

void Subscription::configure() const
{
    m_cupti.check(m_cupti.setThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "use the system's thread ids");
    std::uint8_t yes = 1;
    std::size_t size = sizeof yes;
    m_cupti.check(m_cupti.setAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &yes),
                  "take zeroed buffers");
    if (m_cupti.loaded.version >= flushesThreadBuffersSafely)
        m_cupti.setAttribute(static_cast<CUpti_ActivityAttribute>(perThreadBuffers), &size, &yes);
    m_cupti.check(m_cupti.registerCallbacks(onBufferRequested, onBufferCompleted), "deliver records");
    if (m_settings.switches.queueTimes)
        m_cupti.check(m_cupti.enableQueueTimes(1), "record when kernels are queued");
}

bool Subscription::attachNvtx(void* exportTable, int nvtxVersion)
{
    if (!m_settings.switches.nvtx)
        return false;
    if (nvtxVersion == 1)
        return !m_settings.isArmed && m_cupti.initializeNvtx(exportTable) == CUPTI_SUCCESS;
    const auto attachCupti = [&] {
        return m_settings.isArmed ? m_ranges.attach(exportTable)
                                  : m_cupti.initializeNvtx2(exportTable) == CUPTI_SUCCESS;
    };
    // NCCL's calls are joined to their kernels by the launches.
    return m_settings.switches.apiCalls ? nccl::attachNvtx(m_collectives, exportTable, attachCupti) : attachCupti();
}

DecoderHost Subscription::decoderHost()
{
    return {.cuptiVersion = m_cupti.loaded.version,
            .programCreatedStream =
                [this](std::uint32_t stream) {
                    const std::scoped_lock lock(m_notesMutex);
                    return m_createdStreams.erase(stream) > 0 || m_settings.isArmed;
                },
            .isOurThread = [this](std::uint32_t thread) { return thread == m_ownThread; },
            .isDeliveringThread = [this](std::uint32_t thread) { return thread == m_deliveringThread; },
            .threadName = threadName,
            .clock = m_cupti.clock};
}

void Subscription::onBufferRequested(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords) noexcept
{
    Subscription& self = *subscription;
    std::span<std::uint8_t> given; // None tells CUPTI to drop the records and count them.
    try {
        const bool mayRefuse = self.m_cupti.loaded.version >= survivesRefusal;
        if (!isForkedChild() && (!mayRefuse || self.m_buffers.lentBytes() < mostLentBytes))
            given = self.m_buffers.take(self.m_cupti.clock.now());
        else if (!mayRefuse) // A forked child may still call NVTX. Its records go nowhere.
            given = {new std::uint8_t[BufferPool::largest](), BufferPool::largest};
    } catch (const std::bad_alloc&) {
        given = {};
    }
    *buffer = given.data();
    *size = given.size();
    *maxRecords = 0;
}

void Subscription::onBufferCompleted(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                                     std::size_t /*size*/, std::size_t used) noexcept
{
    Subscription& self = *subscription;
    if (isForkedChild())
        return;
    self.m_withJournal([&](JournalWriter& /*journal*/) {
        self.m_deliveringThread = threadId();
        for (CUpti_Activity* record = nullptr;
             used > 0 && self.m_cupti.getNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
            if (self.m_gate.admits(*record))
                self.m_decoder->decode(*record);
        }
        std::size_t dropped = 0;
        self.m_cupti.getDroppedRecords(context, stream, &dropped);
        self.m_decoder->endBuffer(dropped);
    });
    self.m_buffers.giveBack(buffer, used);
}

void Subscription::endSampling() noexcept
{
    if (!isForkedChild())
        subscription->m_samplers.end();
}

/// Keeps the child from inheriting CUPTI's or the loader's locks while our threads hold them.
void Subscription::beforeFork() noexcept
{
    // ThreadSanitizer does not see a lock that is taken by the steady clock.
    const auto deadline = std::chrono::system_clock::now() + std::chrono::milliseconds(100);
    const auto hold = [&](std::timed_mutex& mutex) {
        return !isForkedChild() && mutex.try_lock_until(deadline) ? &mutex : nullptr;
    };
    heldForFork = {hold(subscription->m_flushMutex), hold(subscription->m_watcher.libraryMutex())};
}

void Subscription::afterFork() noexcept
{
    for (std::timed_mutex* mutex : std::exchange(heldForFork, {})) {
        if (mutex)
            mutex->unlock();
    }
}

bool Subscription::isThisThreadLaunching() noexcept
{
    return !subscription->m_isOver && subscription->m_watcher.isLaunching();
}

void Subscription::adoptThisThread()
{
    m_ownThread = threadId();
}

void Subscription::advance(Time now)
{
    if (m_settings.opensAt != 0 && now >= m_settings.opensAt)
        m_gate.set(Gatekeeper::Bar::Delay, false);
    flush();
    m_buffers.adapt();
    completeDevices();
}

void Subscription::flush()
{
    flushWith(0);
}

void Subscription::flushWith(std::uint32_t flags)
{
    if (hasCupti()) {
        const std::scoped_lock lock(m_flushMutex);
        m_cupti.flushAll(flags);
    }
    std::unique_lock lock(m_notesMutex);
    const std::set<std::string> errors = std::exchange(m_cuptiErrors, {});
    lock.unlock();
    for (const std::string& error : errors)
        warn("CUPTI reported an error, so records may be missing: " + error);
}

void Subscription::writeDown(JournalWriter& journal, const ProcessState& state)
{
    m_watcher.read([&](std::uint32_t thread, const LoggedCall& call, std::string_view stack) {
        m_decoder->addCall(thread, m_calls[call.id], call, stack);
    });
    m_graphs.writeDown(journal);
    m_ranges.writeDown(journal);
    m_directives.writeDown(journal, [&](std::string_view addresses) { return m_watcher.describe(addresses); });
    m_collectives.writeDown(journal, [&](std::uint32_t correlation) { return m_decoder->unwrap(correlation); });
    if (m_operators)
        m_operators->writeDown(journal);
    if (const std::uint64_t dropped = m_watcher.takeDropped())
        journal.add(Loss{.kind = LossKind::Dropped, .count = dropped, .noticedUnixNs = unixNow()});
    for (const TimeRange& pause : m_gate.takePauses())
        m_decoder->addUnrecorded(Unrecorded::Paused, pause);

    // A program that hangs should cost the disk little, and one that sleeps nothing.
    const Time now = m_cupti.clock.now();
    const bool isDue = m_provisionalAt != 0 && now - m_provisionalAt >= second;
    if (journal.unflushedBytes() == 0 && state.leaving == Leaving::Unknown && m_state.leaving == Leaving::Unknown &&
        !isDue && (m_provisionalAt != 0 || !hasAnythingOpen()))
        return;
    journal.add(m_state = state);
    m_provisionalAt = hasAnythingOpen() ? now : 0;
    m_watcher.forEachOpen([&](std::uint32_t thread, const LoggedCall& call, std::string_view stack) {
        m_decoder->addOpenCall(thread, m_calls[call.id], call, stack, now);
    });
    m_collectives.writeOpen(journal, now);
    if (const std::optional<Time> since = m_buffers.lentSince(); since && !m_isOver)
        m_decoder->addUnrecorded(Unrecorded::Withheld, {*since, now});
}

bool Subscription::hasAnythingOpen()
{
    bool isInCall = false;
    m_watcher.forEachOpen([&](std::uint32_t, const LoggedCall&, std::string_view) { isInCall = true; });
    return isInCall || m_buffers.lentSince() || m_collectives.hasAnythingOpen();
}

/// Adds the two limits that CUPTI's record of a device lacks. The driver must not be called from CUPTI's callbacks.
void Subscription::completeDevices()
{
    m_withJournal([&](JournalWriter& /*journal*/) {
        std::ranges::move(m_decoder->takeNewDevices(), std::back_inserter(m_incompleteDevices));
    });
    void* driver = m_incompleteDevices.empty() ? nullptr : ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    const auto getAttribute =
        reinterpret_cast<decltype(&cuDeviceGetAttribute)>(driver ? ::dlsym(driver, "cuDeviceGetAttribute") : nullptr);
    // It fails while the driver is still starting; the next call tries again.
    std::erase_if(m_incompleteDevices, [&](Device device) {
        int optIn = 0;
        int reserved = 0;
        const auto ordinal = static_cast<CUdevice>(device.ordinal);
        if (!getAttribute ||
            getAttribute(&optIn, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, ordinal) != CUDA_SUCCESS ||
            getAttribute(&reserved, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, ordinal) != CUDA_SUCCESS)
            return false;
        device.limits.sharedPerBlockOptIn = static_cast<std::uint32_t>(optIn);
        device.limits.sharedReservedPerBlock = static_cast<std::uint32_t>(reserved);
        m_withJournal([&](JournalWriter& journal) { journal.add(device); });
        return true;
    });
}

void Subscription::stop()
{
    if (!hasCupti())
        return;
    m_gate.set(Gatekeeper::Bar::End, true);
    for (const CUpti_ActivityKind kind : descriptiveKinds)
        m_cupti.disable(kind);
}

void Subscription::takeTheRest()
{
    m_withJournal([&](JournalWriter& /*journal*/) { m_decoder->expectUnfinishedWork(); });
    flushWith(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    completeDevices();
    m_withJournal([&](JournalWriter& journal) {
        writeDown(journal, m_state); // The launches of that work.
        m_decoder->addUnfinishedWork(m_cupti.clock.now());
    });
    m_isOver = !m_cuptiIsGone;
    if (m_operators)
        m_operators->end();
}

void Subscription::leave()
{
    if (!hasCupti())
        return;
    // Switching the callbacks off one by one would leave a launch 0.2 µs faster. But at the next trigger, CUPTI 13.0
    // would then give a thread's kernels the correlation ids of other calls.
    for (const CUpti_CallbackDomain domain :
         {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CB_DOMAIN_NVTX})
        m_cupti.enableDomain(0, m_subscriber, domain);
}

void Subscription::warn(const std::string& message) const
{
    m_withJournal([&](JournalWriter& journal) { journal.warn(message); });
}

} // namespace warpline
