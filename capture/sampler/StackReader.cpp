#include "capture/sampler/StackReader.h"

#include "core/base/Matching.h"

namespace warpline {
namespace {

constexpr int deepestPython = 256;

} // namespace

void StackReader::review(bool hasMappedMore)
{
    if (hasMappedMore)
        m_space.mayHaveChanged();
    // A library can take the addresses of one that was unloaded.
    m_space.refresh(m_boardAddress == 0 ? 0 : second);
    for (const std::string_view name : {"libpython3", "python", "libwarpline-collector"}) {
        for (const AddressSpace::Code* code : m_space.codeNamed(name)) {
            if (!m_searched.insert(code).second)
                continue;
            if (const Address board = code->binary->exported(SnapshotBoard::symbol).start; board != 0)
                m_boardAddress = board + code->bias;
            else if (!m_python)
                findPython(*code);
        }
    }
}

void StackReader::findPython(const AddressSpace::Code& code)
{
    const auto symbol = [&](std::string_view name) {
        const Address start = code.binary->exported(name).start;
        return start == 0 ? 0 : start + code.bias;
    };
    // Only from 3.11 on is there a number to read.
    const Address version = symbol("Py_Version");
    m_python = Python::find(
        version != 0 ? m_words.at<std::uint8_t>(version, 2) : Python::minorVersionIn(fileNameOf(code.path)), symbol);
    m_interpreter = m_python ? code.binary : nullptr;
    m_evaluator = code.binary->exported("_PyEval_EvalFrameDefault");
}

std::uint32_t StackReader::threadOf(Address pthread)
{
    // In glibc's record of a thread.
#if defined(__x86_64__)
    constexpr int idOffset = 0x2D0;
#else
    constexpr int idOffset = 0xD0;
#endif
    return m_words.at<std::uint32_t>(pthread, idOffset);
}

Address StackReader::stateOf(std::uint32_t thread)
{
    return m_python ? m_python.threadWhere(m_words, [&](Address pthread) { return threadOf(pthread) == thread; }) : 0;
}

Address StackReader::gil()
{
    if (!m_python || m_python.layout->runtime.gil == PythonLayout::absent)
        return 0;
    return (m_python.layout->minor < 12 ? m_python.runtime : m_python.interpreter(m_words)) +
           static_cast<Address>(m_python.layout->runtime.gil);
}

bool StackReader::isGil(Address lock)
{
    constexpr Address sizeOfGil = 208; // With its mutexes and condition variables.
    return lock - gil() < sizeOfGil;
}

std::uint32_t StackReader::gilHolder()
{
    constexpr int lastHolder = 8;
    return gil() == 0 ? 0 : threadOf(m_words.at(m_words.at(gil(), lastHolder), m_python.layout->thread.pthread));
}

bool StackReader::collects(std::uint32_t thread)
{
    if (!m_python)
        return false;
    const PythonLayout& layout = *m_python.layout;
    if (m_words.at<int>(layout.minor < 9 ? m_python.runtime : m_python.interpreter(m_words),
                        layout.runtime.collecting) != 1)
        return false;
    return layout.isFreeThreaded ? stateOf(thread) != 0 : gilHolder() == thread;
}

std::optional<std::vector<StackReader::Calls>> StackReader::pythonCalls(std::uint32_t thread)
{
    constexpr std::size_t mostPlaces = 100'000;
    if (m_places.size() > mostPlaces)
        m_places.clear();
    std::vector<Calls> all(1);
    bool isSound = true;
    const auto add = [&](const Python::Frame& frame) {
        if (frame.code != 0) {
            const StackFrame*& known = m_places[placeOfPythonFrame(m_memory, m_python, frame)];
            if (const auto described = known ? std::nullopt : describePythonFrame(m_memory, m_python, frame))
                known = &*m_known.pythonFrames.insert(*described).first;
            isSound = isSound && known;
            all.back().frames.push_back(known);
        }
        if ((frame.code == 0 || frame.isEntry) && !all.back().frames.empty()) {
            all.back().stack = frame.address;
            all.emplace_back();
        }
    };
    if (const Address state = stateOf(thread); state != 0)
        m_python.forEachFrame(m_memory, state, deepestPython, add);
    if (all.back().frames.empty())
        all.pop_back();
    else
        all.back().stack = ~Address{0};
    return isSound ? std::optional(std::move(all)) : std::nullopt;
}

/// Before 3.12 nothing marks the native stack, but each call from C has a frame of the evaluator. The innermost of
/// those may not have its Python frame yet, or lie in a part of the function that has no symbol.
void StackReader::placeByOrder(std::vector<Calls>& calls, const NativeStack& native) const
{
    std::vector<Address> places;
    Address innermost = 0;
    for (const NativeFrame& frame : native.frames) {
        if (frame.code->binary != m_interpreter)
            continue;
        innermost = innermost == 0 ? frame.stack : innermost;
        if (frame.instruction - frame.code->bias - m_evaluator.start < m_evaluator.end - m_evaluator.start)
            places.push_back(frame.stack);
    }
    if (native.isWhole && places.size() > calls.size())
        places.erase(places.begin(), places.end() - std::ssize(calls));
    else if (native.isWhole)
        places.insert(places.begin(), calls.size() - places.size(), innermost);
    places.resize(calls.size(), ~Address{0});
    for (std::size_t index = 0; index < calls.size(); ++index)
        calls[index].stack = places[index];
}

SampledStack StackReader::weave(std::uint32_t thread, const Registers& registers)
{
    const NativeStack native = unwind(m_space, m_memory, registers);
    std::optional<std::vector<Calls>> calls = pythonCalls(thread);
    if (!calls)
        return {};
    if (m_python && m_python.layout->minor < 12)
        placeByOrder(*calls, native);
    SampledStack stack;
    auto next = calls->begin();
    const auto addPythonBelow = [&](Address limit) {
        for (; next != calls->end() && next->stack <= limit; ++next)
            std::ranges::copy(next->frames, std::back_inserter(stack));
    };
    for (const NativeFrame& frame : native.frames) {
        addPythonBelow(frame.stack - 1);
        // Python's own frames say what the interpreter's do. What lies outside them all only started the thread.
        const bool isReplaced = !calls->empty() && (frame.code->binary == m_interpreter || next == calls->end());
        const bool isEmbedder = isReplaced && frame.code->binary != m_interpreter &&
                                frame.code->path.find(".so") == std::string::npos &&
                                !fileNameOf(frame.code->path).starts_with("python");
        if (frame.code->binary && (!isReplaced || isEmbedder))
            stack.push_back(frame.code->binary->frameAt(frame.instruction - frame.code->bias));
    }
    addPythonBelow(~Address{0});
    return stack;
}

SampledStack StackReader::ofBlocked(std::uint32_t thread, const Registers& registers)
{
    constexpr std::size_t usualPages = 4;
    m_memory.forget();
    m_memory.preload(registers.stack, usualPages);
    return weave(thread, registers);
}

SampledStack StackReader::pythonOnly(std::uint32_t thread)
{
    constexpr int mostReadings = 4;
    SampledStack before;
    for (int reading = 0; m_python && reading < mostReadings; ++reading) {
        m_memory.forget();
        SampledStack stack;
        for (const Calls& calls : pythonCalls(thread).value_or(std::vector<Calls>()))
            std::ranges::copy(calls.frames, std::back_inserter(stack));
        // A frame that was left meanwhile can lead anywhere, but hardly to the same outermost two.
        const std::ptrdiff_t compared = std::min<std::ptrdiff_t>(std::ssize(stack) - 1, 2);
        if (!stack.empty() && std::ssize(before) >= std::max<std::ptrdiff_t>(compared, 1) &&
            std::equal(stack.rbegin(), stack.rbegin() + compared, before.rbegin()))
            return stack;
        before = std::move(stack);
    }
    return {};
}

void StackReader::readBoard()
{
    if (m_boardAddress != 0)
        m_board = m_words.at<SnapshotBoard::Head>(m_boardAddress);
}

std::size_t StackReader::placeOf(std::uint32_t thread) const
{
    return static_cast<std::size_t>(std::ranges::find(m_board.threads, static_cast<std::int32_t>(thread)) -
                                    m_board.threads.begin());
}

bool StackReader::hasSnapshots(std::uint32_t thread) const
{
    return placeOf(thread) < m_board.threads.size();
}

Time StackReader::beatOf(std::uint32_t thread) const
{
    return hasSnapshots(thread) ? m_board.beats.at(placeOf(thread)) : 0;
}

std::optional<std::pair<Sighting, SampledStack>> StackReader::newSnapshot(std::uint32_t thread, Time since)
{
    const std::size_t place = placeOf(thread);
    if (place == m_board.threads.size())
        return std::nullopt;
    const Address snapshot = m_boardAddress + offsetof(SnapshotBoard, snapshots) + (place * sizeof(Snapshot));
    const auto head = m_words.at<Snapshot::Head>(snapshot);
    if (head.time <= since || !m_memory.preload(snapshot, head))
        return std::nullopt;
    SampledStack stack = weave(thread, head.registers);
    return stack.empty() ? std::nullopt : std::optional(std::pair(Sighting{head.time, head.beat}, std::move(stack)));
}

} // namespace warpline
