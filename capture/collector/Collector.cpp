#include "capture/collector/Collector.h"

#include "core/store/Worker.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <thread>

namespace warpline {
namespace {

using namespace std::chrono_literals;

/// Costs nothing measurable, and bounds what a killed process loses.
constexpr auto flushPeriod = 100ms;
/// How long closing waits for work that is still on the GPU. Programs often exit without synchronising, and doing that
/// for them would change what they print.
constexpr auto longestDrain = 1s;
constexpr auto longestExit = 5s;

Collector* instance = nullptr; // CUPTI's buffer callbacks carry no context.

thread_local bool holdsFlushForFork = false;

std::uint32_t threadId()
{
    return static_cast<std::uint32_t>(::gettid());
}

void complain(const char* message)
{
    std::fprintf(stderr, "warpline: process %d is not being recorded: %s\n", ::getpid(), message);
}

std::string firstLineOf(const std::string& path)
{
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    return line;
}

std::string threadName(std::uint32_t thread)
{
    const std::string name = firstLineOf("/proc/self/task/" + std::to_string(thread) + "/comm");
    return name == firstLineOf("/proc/self/comm") ? "" : name;
}

/// Creates the journal of this process. The time in its name tells it from what the process was before an exec.
void openJournal(std::optional<JournalWriter>& journal, const std::string& folder)
{
    const Process process{.host = hostName(),
                          .pid = static_cast<std::uint32_t>(::getpid()),
                          .parentPid = static_cast<std::uint32_t>(::getppid()),
                          .name = program_invocation_short_name,
                          .startUnixNs = unixNow(),
                          .rank = rankOfProcess()};
    journal.emplace(folder + "/" + std::to_string(process.startUnixNs) + "-" + process.host + "-" +
                    std::to_string(process.pid) + std::string(journalSuffix));
    journal->add(process);
    journal->flush();
}

constexpr std::array descriptiveKinds{CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT,
                                      CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_NAME};

std::vector<CUpti_ActivityKind> kindsFor(const CaptureSwitches& switches)
{
    std::vector kinds{CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                      CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
    if (switches.apiCalls) {
        kinds.insert(kinds.end(), {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
                                   CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT});
    }
    if (switches.nvtx)
        kinds.insert(kinds.end(), {CUPTI_ACTIVITY_KIND_MARKER, CUPTI_ACTIVITY_KIND_MARKER_DATA});
    if (switches.allocations)
        kinds.push_back(CUPTI_ACTIVITY_KIND_MEMORY2);
    return kinds;
}

} // namespace

Collector* Collector::start() noexcept
{
    static std::once_flag once;
    static bool isRecording = false;
    try {
        std::call_once(once, [] {
            std::optional<CaptureSettings> settings = CaptureSettings::fromEnvironment();
            if (!settings || (!settings->switches.children && ::getpid() != settings->targetPid) ||
                ::access(settings->stopFile().c_str(), F_OK) == 0)
                return;
            instance = new Collector(std::move(*settings));
            try {
                openJournal(instance->m_journal, instance->m_settings.journalFolder);
                instance->subscribe();
                isRecording = true;
            } catch (const std::exception& error) {
                if (!instance->m_journal)
                    complain(error.what());
                instance->warn(std::string("Nothing could be recorded: ") + error.what() + ".");
                instance->withJournal(&JournalWriter::end);
                instance->m_closed = true;
            }
        });
        if (isRecording && !instance->isInOwnProcess()) {
            isRecording = false;
            complain("it was forked after its parent had begun to use NVTX or CUDA; start it with exec or \"spawn\"");
        }
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return isRecording ? instance : nullptr;
}

Collector::Collector(CaptureSettings settings)
    : m_settings(std::move(settings)),
      m_pid(::getpid()),
      m_kinds(kindsFor(m_settings.switches)),
      m_samplers(m_settings, [this](const auto& write) { withJournal(write); }, endSampling)
{
}

bool Collector::attachNvtx(void* exportTable, int nvtxVersion) const noexcept
{
    return m_settings.switches.nvtx &&
           (nvtxVersion == 1 ? m_cupti->initializeNvtx : m_cupti->initializeNvtx2)(exportTable) == CUPTI_SUCCESS;
}

void Collector::subscribe()
{
    const Cupti& cupti = m_cupti.emplace(m_settings.cuptiPath);
    m_decoder.emplace(*m_journal, decoderHost());

    CUpti_SubscriberHandle subscriber = nullptr;
    cupti.check(cupti.subscribe(&subscriber, onCallback, this), "be subscribed to");
    cupti.check(cupti.setThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "use the system's thread ids");
    std::uint8_t yes = 1;
    std::size_t size = sizeof yes;
    cupti.check(cupti.setAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &yes), "take zeroed buffers");
    cupti.check(cupti.registerCallbacks(onBufferRequested, onBufferCompleted), "deliver records");
    if (m_settings.switches.queueTimes)
        cupti.check(cupti.enableQueueTimes(1), "record when kernels are queued");
    if (m_settings.switches.apiCalls) {
        m_watcher.emplace(cupti, subscriber, m_settings.switches);
        m_isWatching = true;
    }

    for (const CUpti_CallbackId id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_STREAM_CREATED})
        cupti.check(cupti.enableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id),
                    "report new contexts and streams");
#if CUPTI_API_VERSION >= 20
    cupti.enableDomain(1, subscriber, CUPTI_CB_DOMAIN_STATE); // Before CUDA 12.2 there is none, and no harm.
#endif
    for (const CUpti_ActivityKind kind : descriptiveKinds)
        cupti.check(cupti.enable(kind), "record activity of kind " + std::to_string(kind));
    // A trace can do without these two. From CUPTI 13.2 on, an NVLink record has another layout.
    if (!m_settings.switches.samples)
        cupti.enable(CUPTI_ACTIVITY_KIND_PCIE);
    if (constexpr std::uint32_t newNvLinkLayout = 130200; cupti.version < newNvLinkLayout)
        cupti.enable(CUPTI_ACTIVITY_KIND_NVLINK);
    setGate(m_settings.gate != Gate::ClosedAtFirst);
    // The runtime's two calls go through these.
    for (const CUpti_CallbackId id :
         {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop}) {
        if (m_settings.gate != Gate::None)
            cupti.check(cupti.enableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id),
                        "report cudaProfilerStart");
    }

    if (cupti.enableAllSyncRecords)
        cupti.enableAllSyncRecords(0); // A query that answers "not ready" has waited for nothing.

    quietThread([this] { flushOnTimer(); }).detach();
    ::pthread_atfork(beforeFork, afterFork, nullptr);
    std::atexit(onExit);
}

void Collector::setGate(bool isOpen)
{
    // No lock is held while CUPTI is called: it may be waiting for a thread that is in one of our callbacks.
    std::unique_lock lock(m_gateMutex);
    if ((isOpen && m_isStopping) || (m_isGateOpen.exchange(isOpen) == isOpen && !m_isStopping))
        return;
    const std::vector<CUpti_ActivityKind> kinds = m_kinds;
    lock.unlock();
    for (const CUpti_ActivityKind kind : kinds) {
        // A range that is open during a pause must still get its end.
        const bool isOfNvtx = kind == CUPTI_ACTIVITY_KIND_MARKER || kind == CUPTI_ACTIVITY_KIND_MARKER_DATA;
        if (isOpen)
            m_cupti->check(m_cupti->enable(kind), "record activity of kind " + std::to_string(kind));
        else if (!isOfNvtx || m_isStopping)
            m_cupti->disable(kind);
    }
}

void Collector::enableUnifiedMemory()
{
    std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
    for (std::uint32_t kind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
         kind <= CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD; ++kind) {
        counters.push_back({CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
                            static_cast<CUpti_ActivityUnifiedMemoryCounterKind>(kind), 0, 1});
    }
    try {
        m_cupti->check(m_cupti->configureUnifiedMemory(counters.data(), static_cast<std::uint32_t>(counters.size())),
                       "count its faults and migrations here");
        if (m_isGateOpen)
            m_cupti->check(m_cupti->enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER), "trace it here");
        const std::scoped_lock lock(m_gateMutex);
        m_kinds.push_back(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
    } catch (const Error& error) {
        warn(std::string("Unified memory was not recorded: ") + error.what() + ".");
    }
}

DecoderHost Collector::decoderHost()
{
    return {
        .cuptiVersion = m_cupti->version,
        .callbackName =
            [this](CUpti_CallbackDomain domain, std::uint32_t id) {
                const char* name = nullptr;
                return m_cupti->getCallbackName(domain, id, &name) == CUPTI_SUCCESS ? name : nullptr;
            },
        .programCreatedStream =
            [this](std::uint32_t stream) {
                const std::scoped_lock lock(m_notesMutex);
                return m_createdStreams.erase(stream) > 0;
            },
        .isOurThread = [this](std::uint32_t thread) { return thread == m_timerThread; },
        .isDeliveringThread = [this](std::uint32_t thread) { return thread == m_deliveringThread; },
        .threadName = threadName,
        .noteOn =
            [this](const CUpti_ActivityAPI& call) { return m_isWatching ? m_watcher->takeNote(call) : CallNote(); }};
}

void Collector::onBufferRequested(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords) noexcept
{
    *buffer = nullptr; // Tells CUPTI to drop the records and count them.
    *size = BufferPool::bufferSize;
    *maxRecords = 0;
    try {
        // A forked child may still call NVTX. Its records go nowhere, but CUPTI before 12.9 can crash if it is refused.
        *buffer =
            instance->isInOwnProcess() ? instance->m_buffers.take() : static_cast<std::uint8_t*>(std::calloc(1, *size));
    } catch (const std::exception&) {
        *size = 0;
    }
}

void Collector::onBufferCompleted(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                                  std::size_t used) noexcept
{
    Collector& self = *instance;
    if (!self.isInOwnProcess())
        return;
    self.withJournal([&](JournalWriter& /*journal*/) {
        self.m_deliveringThread = threadId();
        for (CUpti_Activity* record = nullptr;
             used > 0 && self.m_cupti->getNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
            self.m_decoder->decode(*record);
        std::size_t dropped = 0;
        self.m_cupti->getDroppedRecords(context, stream, &dropped);
        self.m_decoder->endBuffer(dropped);
    });
    self.m_buffers.giveBack(buffer);
}

void Collector::onCallback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) noexcept
{
    auto& collector = *static_cast<Collector*>(self);
    if (!collector.isInOwnProcess())
        return;
    try {
#if CUPTI_API_VERSION >= 20
        if (domain == CUPTI_CB_DOMAIN_STATE && id != CUPTI_CBID_STATE_WARNING) {
            // This thread may be inside onBufferCompleted(), holding the journal's lock.
            const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
            const std::scoped_lock lock(collector.m_notesMutex);
            collector.m_cuptiErrors.insert(message ? message : "");
            collector.m_cuptiIsGone = collector.m_cuptiIsGone || id == CUPTI_CBID_STATE_FATAL_ERROR;
        }
#endif
        if (domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API)
            collector.onCall(domain, id, *static_cast<const CUpti_CallbackData*>(data));
        if (domain != CUPTI_CB_DOMAIN_RESOURCE)
            return;
        const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
        std::uint32_t stream = 0;
        if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
            collector.onNewContext(resource.context);
        } else if (id == CUPTI_CBID_RESOURCE_STREAM_CREATED && !collector.m_closed &&
                   collector.m_cupti->getStreamId(resource.context, resource.resourceHandle.stream, 0, &stream) ==
                       CUPTI_SUCCESS) {
            const std::scoped_lock lock(collector.m_notesMutex);
            collector.m_createdStreams.insert(stream);
        }
    } catch (const std::exception& error) {
        collector.warn(std::string("Records may be missing: ") + error.what() + ".");
    }
}

void Collector::onNewContext(CUcontext context)
{
    if (m_settings.switches.unifiedMemory)
        std::call_once(m_unifiedMemoryEnabled, [&] { enableUnifiedMemory(); });
    if (std::uint32_t device = 0; m_settings.switches.samples) {
        m_cupti->check(m_cupti->getDeviceId(context, &device), "tell which GPU to sample");
        m_samplers.begin(device);
    }
}

void Collector::onCall(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData& call)
{
    const bool isGate = domain == CUPTI_CB_DOMAIN_DRIVER_API &&
                        (id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart || id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
    if (isGate && call.callbackSite == CUPTI_API_EXIT)
        setGate(id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    else if (m_isWatching && m_isGateOpen)
        m_watcher->onCall(domain, id, call);
}

void Collector::endSampling() noexcept
{
    Collector& self = *instance;
    // Records of PCIe start CUPTI's old interface to counters, after which the one for sampling refuses to start.
    if (self.m_settings.switches.samples && self.isInOwnProcess() && self.m_samplers.end() && !self.m_cuptiIsGone)
        self.m_cupti->enableAndDump(CUPTI_ACTIVITY_KIND_PCIE);
}

void Collector::onExit() noexcept
{
    Collector& self = *instance;
    if (!self.isInOwnProcess())
        return;
    // If exit() came from a signal handler, this thread may hold a lock that the flush needs. Then give up in time.
    std::unique_lock lock(self.m_timerMutex);
    self.m_exiting = true;
    self.m_timerWake.notify_all();
    self.m_timerWake.wait_for(lock, longestExit, [&] { return self.m_timerIsDone; });
}

/// Keeps a fork out of our flushes, so that the child does not inherit CUPTI's locks while they are held.
void Collector::beforeFork() noexcept
{
    holdsFlushForFork = instance->isInOwnProcess() && instance->m_flushMutex.try_lock_for(flushPeriod);
}

void Collector::afterFork() noexcept
{
    if (holdsFlushForFork)
        instance->m_flushMutex.unlock();
}

/// The body of our thread. Closing happens here too, whoever asks for it, so it happens once.
void Collector::flushOnTimer()
{
    ::pthread_setname_np(::pthread_self(), "warpline-flush");
    m_timerThread = threadId();
    const std::string stopFile = m_settings.stopFile();
    const auto waitForExit = [&] {
        std::unique_lock lock(m_timerMutex);
        return m_timerWake.wait_for(lock, flushPeriod, [&] { return m_exiting; });
    };
    while (!waitForExit() && !m_cuptiIsGone) {
        if (m_closed || ::access(stopFile.c_str(), F_OK) == 0) {
            // The program runs on, and must not keep adding to the buffers that we wait for.
            m_isStopping = true;
            setGate(false);
            for (const CUpti_ActivityKind kind : descriptiveKinds)
                m_cupti->disable(kind);
            break;
        }
        flush(0);
        completeDevices();
    }
    close();
    const std::scoped_lock lock(m_timerMutex);
    m_timerIsDone = true;
    m_timerWake.notify_all();
}

void Collector::flush(std::uint32_t flags)
{
    if (!m_cuptiIsGone) {
        const std::scoped_lock lock(m_flushMutex);
        m_cupti->flushAll(flags);
    }
    std::unique_lock lock(m_notesMutex);
    const std::set<std::string> errors = std::exchange(m_cuptiErrors, {});
    lock.unlock();
    for (const std::string& error : errors)
        warn("CUPTI reported an error, so records may be missing: " + error);
}

/// Adds the two limits that CUPTI's record of a device lacks. The driver must not be called from CUPTI's callbacks.
void Collector::completeDevices()
{
    withJournal([&](JournalWriter& /*journal*/) {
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
        withJournal([&](JournalWriter& journal) { journal.add(device); });
        return true;
    });
}

void Collector::close()
{
    // An ordinary flush holds back the buffers with unfinished work. A forced one gives that work no times.
    const std::uint64_t inUse = m_buffers.taken();
    const auto deadline = std::chrono::steady_clock::now() + longestDrain;
    for (flush(0); !m_buffers.hasBack(inUse) && std::chrono::steady_clock::now() < deadline; flush(0))
        std::this_thread::sleep_for(2ms);
    endSampling();
    flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    completeDevices();
    withJournal([&](JournalWriter& journal) {
        if (!m_cuptiIsGone)
            journal.end();
        m_closed = true;
    });
}

void Collector::withJournal(const std::function<void(JournalWriter&)>& write) noexcept
{
    const std::scoped_lock lock(m_journalMutex);
    if (m_closed || !m_journal)
        return;
    try {
        write(*m_journal);
        m_journal->flush();
    } catch (const std::exception& error) {
        m_closed = true;
        complain(error.what());
    }
}

void Collector::warn(const std::string& message) noexcept
{
    withJournal([&](JournalWriter& journal) { journal.warn(message); });
}

bool Collector::isInOwnProcess() const
{
    return ::getpid() == m_pid;
}

} // namespace warpline
