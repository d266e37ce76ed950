#include "capture/sampler/SampleWriter.h"

#include "core/model/FrameRoles.h"

#include <utility>

namespace warpline {

const std::vector<StackFrame>& SampleWriter::named(const StackFrame& raw)
{
    const auto [entry, isNew] = m_named.try_emplace(&raw);
    std::vector<StackFrame>& frames = entry->second;
    if (!isNew)
        return frames;
    frames = raw.library == StackFrame::python ? std::vector{raw} : m_symbols.framesAt(raw);
    for (StackFrame& frame : frames) {
        // A path through /proc leads into a container.
        if (const std::size_t root = frame.library.find("/root/");
            frame.library.starts_with("/proc/") && root != std::string::npos)
            frame.library.erase(0, root + std::string_view("/root").size());
        // What nobody will look up would only make every stack a new one.
        const bool isOwn = isUsersOwn(frame);
        if (!isOwn || !frame.function.empty())
            frame.address = 0;
        if (!isOwn && frame.library != StackFrame::python)
            frame.line = 0;
    }
    return frames;
}

StackId SampleWriter::intern(const std::vector<const StackFrame*>& stack)
{
    std::vector<StackFrame> frames;
    for (const StackFrame* raw : stack) {
        for (const StackFrame& frame : named(*raw)) {
            if (frames.empty() || !frame.function.empty() || frames.back() != frame)
                frames.push_back(frame);
        }
    }
    // What calls `main` is the same in every program.
    if (const auto main = std::ranges::find_if(
            frames,
            [](const StackFrame& frame) { return frame.function == "main" && frame.library != StackFrame::python; });
        main != frames.end())
        frames.erase(main + 1, frames.end());
    return m_journal.intern(frames);
}

void SampleWriter::write(const std::vector<ThreadSamples>& samples)
{
    for (const ThreadSamples& each : samples) {
        // An exec, or the program itself, can give a process another name.
        if (std::exchange(m_processNames[each.process.pid], each.process.name) != each.process.name)
            m_journal.addSubject(each.process);
        const TrackId track = m_journal.intern(
            Track{.kind = TrackKind::HostSamples, .thread = each.thread, .name = m_journal.intern(each.name)},
            each.process);
        std::optional<Event> open;
        for (const auto& [range, doing] : each.stretches) {
            Signature signature = hostSampleOf(doing.state, doing.blockedOn);
            signature.name = m_journal.intern(wordsOf(doing.state).title);
            signature.stack.id = doing.stack ? intern(*doing.stack) : 0;
            const Event event{range.start, range.end, track, m_journal.intern(signature), 0, 0, doing.detail};
            // Different addresses can have the same line.
            if (open && open->end == event.start && open->signature == event.signature &&
                open->detail == event.detail) {
                open->end = event.end;
            } else if (const std::optional<Event> done = std::exchange(open, event)) {
                m_journal.add(*done);
            }
        }
        if (open)
            m_journal.add(*open);
    }
    m_journal.flush();
}

} // namespace warpline
