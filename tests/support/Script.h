#pragma once

#include "core/model/HostSample.h"
#include "tests/support/Traces.h"

namespace warpline::test {

/// A sketch in microseconds, whose calls and work find each other by themselves.
class Script : public Sketch {
public:
    using Sketch::Sketch;

    static TimeRange micros(Time start, Time end) { return {start * microsecond, end * microsecond}; }

    /// A call that launches nothing, or whose work follows.
    Event host(std::string_view name, Time start, Time end, std::string_view site = {}, std::uint64_t detail = 0)
    {
        const StringId stack =
            site.empty() ? 0
                         : builder().dictionary().intern("solve\t/src/" + std::string(site) + "\t88\t/bin/app\t0\n");
        return add({.kind = TrackKind::RuntimeApi, .thread = pid},
                   {.kind = EventKind::RuntimeCall, .stack = {.text = stack}}, name, micros(start, end),
                   {.correlation = ++m_correlation, .detail = detail});
    }

    /// The call takes 4 µs.
    Event launch(std::string_view name, Time at, Time start, Time end, std::uint32_t inStream = defaultStream,
                 std::uint32_t blocks = 1000)
    {
        host("cudaLaunchKernel", at, at + 4);
        return add(stream(inStream),
                   {.kind = EventKind::Kernel, .launch = {.grid = {blocks, 1, 1}, .block = {32, 1, 1}}}, name,
                   micros(start, end), {.correlation = m_correlation});
    }

    /// The work of the last call.
    Event transfer(CopyDirection direction, MemoryKind memory, std::uint64_t bytes, Time start, Time end,
                   std::uint32_t inStream = defaultStream)
    {
        const bool isUpload = direction == CopyDirection::HostToDevice;
        return add(stream(inStream),
                   {.kind = EventKind::Copy,
                    .subtype = static_cast<std::uint32_t>(direction),
                    .source = isUpload ? memory : MemoryKind::Device,
                    .destination = isUpload ? MemoryKind::Device : memory},
                   isUpload ? "Memcpy HtoD" : "Memcpy DtoH", micros(start, end),
                   {.correlation = m_correlation, .amount = bytes});
    }

    /// What the last call recorded or waited for in a stream.
    void synchronization(const Event& call, EventKind kind, SyncKind sync, std::uint32_t inStream,
                         std::uint64_t cudaEvent = 0)
    {
        add({.kind = TrackKind::Synchronization, .context = 1, .stream = inStream},
            {.kind = kind, .subtype = static_cast<std::uint32_t>(sync)}, "wait", call.range(),
            {.correlation = call.correlation, .detail = cudaEvent});
    }

    /// A host sample. `calls` are Python functions, the outermost first, each at a line of app.py that is its length.
    /// One with a slash is in that file of an installed package.
    Event sample(ThreadState state, std::initializer_list<std::string_view> calls, Time start, Time end,
                 const Track& thread = {.thread = pid}, BlockedOn blockedOn = BlockedOn::Unknown,
                 std::uint64_t detail = 0)
    {
        std::vector<StackFrame> frames;
        for (const std::string_view call : calls) {
            const std::size_t slash = call.rfind('/');
            frames.insert(frames.begin(),
                          {std::string(call.substr(slash + 1)),
                           slash == std::string_view::npos ? "/src/app.py"
                                                           : "/site-packages/" + std::string(call.substr(0, slash)),
                           static_cast<std::uint32_t>(call.size()), std::string(StackFrame::python)});
        }
        Signature signature = hostSampleOf(state, blockedOn);
        signature.stack.id = builder().dictionary().intern(frames);
        catalog().run.hostInterval = 2 * millisecond;
        return add({TrackKind::HostSamples, thread.process, thread.thread}, signature, wordsOf(state).title,
                   micros(start, end), {.detail = detail});
    }

    /// A kernel of 4 ms, a 4-byte copy that waits for it, and then `hostCode` µs until "next" is launched.
    void blockingCopy(Time at, Time hostCode)
    {
        launch("long", at, at + 10, at + 4000);
        host("cudaMemcpy", at + 10, at + 4010, "solver.cu");
        transfer(CopyDirection::DeviceToHost, MemoryKind::Pageable, 4, at + 4000, at + 4002);
        launch("next", at + 4010 + hostCode, at + 4016 + hostCode, at + 4100 + hostCode);
    }

private:
    std::uint64_t m_correlation = 0;
};

} // namespace warpline::test
