#include "capture/collector/Collector.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>

namespace warpline {
namespace {

using namespace std::chrono_literals;

/// Costs nothing measurable, and bounds what a killed process loses.
constexpr auto flushPeriod = 100ms;
/// How long closing waits for work that is still on the GPU. Programs often exit without synchronising, and doing that
/// for them would change what they print.
constexpr auto longestDrain = 1s;

Collector* instance = nullptr; // CUPTI's buffer callbacks carry no context.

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
                          .startUnixNs = unixNow()};
    journal.emplace(folder + "/" + std::to_string(process.startUnixNs) + "-" + process.host + "-" +
                    std::to_string(process.pid) + std::string(journalSuffix));
    journal->add(process);
    journal->flush();
}

std::vector<CUpti_ActivityKind> kindsFor(const CaptureSwitches& switches)
{
    std::vector kinds{CUPTI_ACTIVITY_KIND_DEVICE,
                      CUPTI_ACTIVITY_KIND_CONTEXT,
                      CUPTI_ACTIVITY_KIND_STREAM,
                      CUPTI_ACTIVITY_KIND_OVERHEAD,
                      CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                      CUPTI_ACTIVITY_KIND_MEMCPY,
                      CUPTI_ACTIVITY_KIND_MEMCPY2,
                      CUPTI_ACTIVITY_KIND_MEMSET};
    if (switches.apiCalls) {
        kinds.insert(kinds.end(), {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER,
                                   CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_CUDA_EVENT});
    }
    if (switches.nvtx)
        kinds.insert(kinds.end(),
                     {CUPTI_ACTIVITY_KIND_NAME, CUPTI_ACTIVITY_KIND_MARKER, CUPTI_ACTIVITY_KIND_MARKER_DATA});
    if (switches.allocations)
        kinds.push_back(CUPTI_ACTIVITY_KIND_MEMORY2);
    return kinds;
}

/// A thread that never takes one of the program's signals.
std::thread quietThread(std::function<void()> body)
{
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    const std::shared_ptr<void> restore(nullptr, [&](void*) { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); });
    return std::thread(std::move(body));
}

} // namespace

Collector* Collector::start() noexcept
{
    static std::once_flag once;
    static bool isRecording = false;
    try {
        std::call_once(once, [] {
            std::optional<CaptureSettings> settings = CaptureSettings::fromEnvironment();
            if (!settings || (!settings->switches.children && ::getppid() != settings->launcherPid) ||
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
    : m_settings(std::move(settings)), m_pid(::getpid()), m_kinds(kindsFor(m_settings.switches))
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

    for (const CUpti_CallbackId id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_STREAM_CREATED})
        cupti.check(cupti.enableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id),
                    "report new contexts and streams");
#if CUPTI_API_VERSION >= 20
    cupti.enableDomain(1, subscriber, CUPTI_CB_DOMAIN_STATE); // Before CUDA 12.2 there is none, and no harm.
#endif
    for (const CUpti_ActivityKind kind : m_kinds)
        cupti.check(cupti.enable(kind), "record activity of kind " + std::to_string(kind));

    m_timer = quietThread([this] { flushOnTimer(); });
    std::atexit(onExit);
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
        m_cupti->check(m_cupti->enable(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER), "trace it here");
    } catch (const Error& error) {
        warn(std::string("Unified memory was not recorded: ") + error.what() + ".");
    }
}

DecoderHost Collector::decoderHost()
{
    return {.cuptiVersion = m_cupti->version,
            .callbackName =
                [this](CUpti_CallbackDomain domain, std::uint32_t id) {
                    const char* name = nullptr;
                    return m_cupti->getCallbackName(domain, id, &name) == CUPTI_SUCCESS ? name : nullptr;
                },
            .programCreatedStream =
                [this](std::uint32_t stream) {
                    const std::scoped_lock lock(m_streamsMutex);
                    return m_createdStreams.erase(stream) > 0;
                },
            .isOurThread = [this](std::uint32_t thread) { return thread == m_timerThread; },
            .isDeliveringThread = [this](std::uint32_t thread) { return thread == m_deliveringThread; },
            .threadName = threadName};
}

void Collector::onBufferRequested(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords) noexcept
{
    *buffer = nullptr; // Tells CUPTI to drop the records and count them.
    *size = BufferPool::bufferSize;
    *maxRecords = 0;
    try {
        if (instance->isInOwnProcess())
            *buffer = instance->m_buffers.take();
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
            const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
            collector.warn(std::string("CUPTI reported an error, so records may be missing: ") +
                           (message ? message : ""));
        }
#endif
        if (domain != CUPTI_CB_DOMAIN_RESOURCE)
            return;
        const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
        std::uint32_t stream = 0;
        if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED && collector.m_settings.switches.unifiedMemory) {
            std::call_once(collector.m_unifiedMemoryEnabled, [&] { collector.enableUnifiedMemory(); });
        } else if (id == CUPTI_CBID_RESOURCE_STREAM_CREATED && !collector.m_closed &&
                   collector.m_cupti->getStreamId(resource.context, resource.resourceHandle.stream, 0, &stream) ==
                       CUPTI_SUCCESS) {
            const std::scoped_lock lock(collector.m_streamsMutex);
            collector.m_createdStreams.insert(stream);
        }
    } catch (const std::exception& error) {
        complain(error.what());
    }
}

void Collector::onExit() noexcept
{
    Collector& self = *instance;
    if (!self.isInOwnProcess())
        return;
    {
        const std::scoped_lock lock(self.m_timerMutex);
        self.m_exiting = true;
    }
    self.m_timerWake.notify_one();
    self.m_timer.join();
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
    while (!waitForExit()) {
        if (m_closed || ::access(stopFile.c_str(), F_OK) == 0) {
            // The program runs on, and must not keep adding to the buffers that we wait for.
            for (const CUpti_ActivityKind kind : m_kinds)
                m_cupti->disable(kind);
            break;
        }
        m_cupti->flushAll(0);
        completeDevices();
    }
    close();
}

/// Adds the two limits that CUPTI's record of a device lacks. The driver may not be called from CUPTI's callbacks.
void Collector::completeDevices()
{
    std::vector<Device> devices;
    withJournal([&](JournalWriter& /*journal*/) { devices = m_decoder->takeNewDevices(); });
    void* driver = devices.empty() ? nullptr : ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    const auto getAttribute =
        reinterpret_cast<decltype(&cuDeviceGetAttribute)>(driver ? ::dlsym(driver, "cuDeviceGetAttribute") : nullptr);
    if (!getAttribute)
        return;
    for (Device& device : devices) {
        const auto attribute = [&](CUdevice_attribute which) {
            int value = 0;
            getAttribute(&value, which, static_cast<CUdevice>(device.ordinal));
            return static_cast<std::uint32_t>(value);
        };
        device.limits.sharedPerBlockOptIn = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        device.limits.sharedReservedPerBlock = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
        withJournal([&](JournalWriter& journal) { journal.add(device); });
    }
}

void Collector::close()
{
    // An ordinary flush holds back the buffers with unfinished work. A forced one gives that work no times.
    const std::uint64_t inUse = m_buffers.taken();
    const auto deadline = std::chrono::steady_clock::now() + longestDrain;
    for (m_cupti->flushAll(0); !m_buffers.hasBack(inUse) && std::chrono::steady_clock::now() < deadline;
         m_cupti->flushAll(0))
        std::this_thread::sleep_for(2ms);
    m_cupti->flushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    completeDevices();
    withJournal([&](JournalWriter& journal) {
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
