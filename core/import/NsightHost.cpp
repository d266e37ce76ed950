#include "core/import/NsightHost.h"

#include "core/base/Matching.h"
#include "core/import/Import.h"
#include "core/model/HostSample.h"

#include <numeric>
#include <ranges>
#include <utility>

namespace warpline {
namespace {

/// Nsight's names for the state in which a thread leaves its core.
enum NsightThreadState : std::uint32_t { NsightRunning = 1, NsightUninterruptible = 3, NsightTerminated = 5 };

Signature blockedIn(std::string_view call)
{
    if (containsAny(call, {"sleep", "pause", "sigwait", "sigtimedwait"}))
        return hostSampleOf(ThreadState::Sleeping);
    if (beginsWithAny(call, {"pthread_", "sem", "futex", "flock", "lockf"}))
        return hostSampleOf(containsAny(call, {"wait", "lock", "join", "futex", "semop"}) ? ThreadState::Lock
                                                                                          : ThreadState::Unknown);
    if (containsAny(call, {"poll", "select", "recv", "send", "accept", "connect"}))
        return hostSampleOf(ThreadState::Io, BlockedOn::Pipe);
    if (beginsWithAny(call, {"wait", "system"}))
        return hostSampleOf(ThreadState::Io, BlockedOn::Child);
    return hostSampleOf(containsAny(call, {"read", "write", "open", "close", "sync", "flush", "fgets", "stat"})
                            ? ThreadState::Io
                            : ThreadState::Unknown);
}

class NsightHostReader {
public:
    NsightHostReader(Database& database, Import& import, const NsightSession& session)
        : m_database(database), m_import(import), m_session(session), m_earliest(import.builder().earliest())
    {
    }

    void read()
    {
        readChains("SAMPLING_CALLCHAINS");
        forEachRowOfThread("COMPOSITE_EVENTS", [&](const DatabaseRow& row, Thread& thread) {
            if (row.integer("cpuCycles") != 0) // The others were taken at context switches.
                thread.samples.emplace_back(timeOf(row, "start"), m_chains[row.integer("id")]);
        });
        readChains("OSRT_CALLCHAINS");
        forEachRowOfThread("OSRT_API", [&](const DatabaseRow& row, Thread& thread) {
            Signature signature = blockedIn(m_session.strings[row.integer("nameId")]);
            if (stateOf(signature) == ThreadState::Unknown || row.integer("nestingLevel") > 0)
                return;
            const StackId callers = row.has("callchainId") ? m_chains[row.integer("callchainId")] : 0;
            signature.stack.id =
                callers != 0 ? callers : stackOf(frameOf(m_session.strings[row.integer("nameId")], "libc.so.6"), 0);
            thread.calls.push_back({{timeOf(row, "start"), timeOf(row, "end")}, signature});
        });
        forEachRowOfThread("SCHED_EVENTS", [&](const DatabaseRow& row, Thread& thread) {
            thread.switches.push_back({timeOf(row, "start"), row.integer("isSchedIn") != 0, row.word("threadState")});
        });
        for (auto& [track, thread] : m_threads)
            add(track, thread);
    }

private:
    struct Switch {
        Time time = 0;
        bool isIn = false;
        std::uint32_t state = 0;
    };
    struct Call {
        TimeRange range;
        Signature signature;
    };
    struct Thread {
        std::vector<std::pair<Time, StackId>> samples;
        std::vector<Call> calls;
        std::vector<Switch> switches;
        Time period = millisecond; ///< Of the samples.
    };

    Time timeOf(const DatabaseRow& row, const char* column) const
    {
        return std::clamp(row.integer(column), -timeLimit / 4, timeLimit / 4) + m_session.bias;
    }

    void forEachRowOfThread(const std::string& table, const std::function<void(const DatabaseRow&, Thread&)>& visit)
    {
        m_database.forEachRow(table, [&](const DatabaseRow& row) {
            if (std::optional<Track> track = m_session.threadOf(row.amount("globalTid"))) {
                track->kind = TrackKind::HostSamples;
                visit(row, m_threads[*track]);
            }
        });
    }

    std::uint32_t frameOf(std::string_view function, std::string_view library)
    {
        return m_import.builder().dictionary().intern(
            FrameEntry{.function = m_import.intern(function), .library = m_import.intern(library)});
    }

    StackId stackOf(std::uint32_t frame, StackId caller)
    {
        return m_import.builder().dictionary().intern(StackEntry{frame, caller});
    }

    /// The rows of one chain come together.
    void readChains(const std::string& table)
    {
        m_chains.clear();
        std::int64_t id = 0;
        std::map<std::int64_t, std::uint32_t> frames; // By depth.
        const auto finishChain = [&] {
            std::optional<std::uint32_t> last;
            for (const auto& [depth, frame] : std::views::reverse(frames)) {
                const bool isNameless = m_import.builder().dictionary().frames()[frame].function == 0;
                if (std::exchange(last, frame) != frame || !isNameless)
                    m_chains[id] = stackOf(frame, m_chains[id]);
            }
            frames.clear();
        };
        m_database.forEachRow(table, [&](const DatabaseRow& row) {
            if (row.integer("id") != id)
                finishChain();
            id = row.integer("id");
            if (row.integer("kernelMode") == 0 && row.integer("specialEntry") == 0)
                frames[row.integer("stackDepth")] = frameOf(
                    row.integer("unresolved") != 0 ? std::string_view() : m_session.strings[row.integer("symbol")],
                    m_session.strings[row.integer("module")]);
        });
        finishChain();
    }

    void put(const Track& track, Signature signature, TimeRange range)
    {
        range.start = std::max(range.start, m_earliest);
        signature.name = m_import.intern(wordsOf(stateOf(signature)).title);
        if (range.duration() > 0)
            m_import.add(track, signature, range);
    }

    /// Each sample stands for the time up to halfway to its neighbours, but for no more than two periods. The rest is
    /// running too if `isOnCore`.
    void putRunning(const Track& track, const Thread& thread, TimeRange range, bool isOnCore)
    {
        Signature signature = hostSampleOf(ThreadState::Running);
        const auto fillUntil = [&](Time time) {
            if (isOnCore)
                put(track, hostSampleOf(ThreadState::Running), {range.start, time});
        };
        const Time reach = isOnCore ? 2 * thread.period : thread.period;
        for (auto sample = std::ranges::lower_bound(thread.samples, std::pair(range.start, StackId{0}));
             sample != thread.samples.end() && sample->first <= range.end; ++sample) {
            const auto next = std::next(sample);
            const Time limit = next != thread.samples.end() && next->first <= range.end
                                   ? std::midpoint(sample->first, next->first)
                                   : range.end;
            const TimeRange own = TimeRange{sample->first - reach, sample->first + reach}.within({range.start, limit});
            fillUntil(own.start);
            signature.stack.id = sample->second;
            put(track, signature, own);
            range.start = own.end;
        }
        fillUntil(range.end);
    }

    static Signature offCore(const Thread& thread, TimeRange range, std::uint32_t state)
    {
        if (state == NsightRunning)
            return hostSampleOf(ThreadState::NoCore);
        const Time middle = std::midpoint(range.start, range.end);
        const auto after =
            std::ranges::upper_bound(thread.calls, middle, {}, [](const Call& call) { return call.range.start; });
        if (after != thread.calls.begin() && std::prev(after)->range.end >= middle)
            return std::prev(after)->signature;
        return hostSampleOf(state == NsightUninterruptible ? ThreadState::Io : ThreadState::Unknown);
    }

    static Time periodOf(const std::vector<std::pair<Time, StackId>>& samples)
    {
        constexpr Time longest = 10 * millisecond;
        std::vector<Time> distances;
        for (std::size_t index = 1; index < samples.size(); ++index)
            distances.push_back(samples[index].first - samples[index - 1].first);
        std::ranges::sort(distances);
        return distances.empty() ? millisecond : std::clamp(distances[distances.size() / 2], microsecond, longest);
    }

    /// Without context switches, a call counts as blocked if it is long.
    void addWithoutSwitches(const Track& track, const Thread& thread)
    {
        constexpr Time shortestBlock = 100 * microsecond;
        Time reached = 0;
        for (const Call& call : thread.calls) {
            if (call.range.duration() < shortestBlock || call.range.start < reached)
                continue;
            putRunning(track, thread, {reached, call.range.start}, false);
            put(track, call.signature, call.range);
            reached = call.range.end;
        }
        putRunning(track, thread, {reached, timeLimit}, false);
    }

    void add(const Track& track, Thread& thread)
    {
        std::ranges::sort(thread.samples);
        std::ranges::sort(thread.calls, {}, [](const Call& call) { return call.range.start; });
        std::ranges::stable_sort(thread.switches, {}, &Switch::time);
        thread.period = periodOf(thread.samples);
        if (thread.switches.empty())
            addWithoutSwitches(track, thread);
        for (std::size_t index = 0; index < thread.switches.size(); ++index) {
            const Switch& last = thread.switches[index];
            const bool hasNext = index + 1 < thread.switches.size();
            const TimeRange range{last.time, hasNext ? thread.switches[index + 1].time : timeLimit};
            if (last.isIn)
                putRunning(track, thread, range, hasNext);
            else if (hasNext && last.state != NsightTerminated)
                put(track, offCore(thread, range, last.state), range);
        }
    }

    Database& m_database;
    Import& m_import;
    const NsightSession& m_session;
    Time m_earliest;
    std::unordered_map<std::int64_t, StackId> m_chains; ///< Of the table that was read last.
    std::map<Track, Thread> m_threads;
};

} // namespace

void readNsightHost(Database& database, Import& import, const NsightSession& session)
{
    NsightHostReader(database, import, session).read();
}

} // namespace warpline
