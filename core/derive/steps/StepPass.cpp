#include "core/derive/steps/StepPass.h"

#include "core/derive/steps/ProcessSteps.h"

#include <set>

namespace warpline {
namespace {

class StepPass : public Pass {
public:
    explicit StepPass(const PassContext& context)
        : m_context(context), m_out(context.out, context.shift), m_processes(context.trace.catalog().processes.size())
    {
        constexpr std::size_t piecesOfAll = std::size_t{1} << 21;
        std::set<std::uint32_t> working;
        std::vector<std::vector<TrackId>> rangeTracks(m_processes.size());
        for (TrackId id = 0; const Track& track : context.trace.catalog().tracks) {
            if (track.kind == TrackKind::Stream)
                working.insert(track.process);
            else if (track.kind == TrackKind::Nvtx || track.kind == TrackKind::Operators)
                rangeTracks[track.process].push_back(id);
            else if (track.kind == TrackKind::RuntimeApi || track.kind == TrackKind::DriverApi)
                m_processes[track.process].noteCalls(context.trace, id);
            ++id;
        }
        for (const std::uint32_t process : working)
            m_processes[process].steps = std::make_unique<ProcessSteps>(
                m_context, m_out, process, std::move(rangeTracks[process]),
                std::clamp(piecesOfAll / working.size(), std::size_t{1} << 14, std::size_t{1} << 18));
    }

    bool followsWork() const override { return true; }

    void addWork(const Event& work, const Event* call) override
    {
        constexpr std::uint64_t leastInput = 1024;
        const Signature& signature = m_context.signatures.of(work);
        OfProcess& process = m_processes[m_context.trace.trackOf(work).process];
        const bool isKernel = signature.kind == EventKind::Kernel;
        Piece& piece = process.steps->add(work.range(), isKernel);
        piece.stream = work.track;
        // What was launched before the recording began is the end of a step that the trace lacks.
        if (!call && work.correlation != 0 && work.correlation < process.firstCorrelation) {
            piece.launched = -timeLimit;
            return;
        }
        const bool isOfGraph = signature.graph != 0 || signature.kind == EventKind::GraphLaunch ||
                               (call && m_context.signatures.roleOf(*call) == CallRole::GraphLaunch);
        piece.launched = call ? std::min(call->start, work.start) : work.start;
        piece.name = nameOf(work);
        piece.thread = call ? call->track : Piece::noThread;
        piece.isBeat = isOfGraph && work.correlation != 0 ? process.beginsGraph(work) : isKernel;
        piece.isUpload = signature.kind == EventKind::Copy && work.amount >= leastInput &&
                         static_cast<CopyDirection>(signature.subtype) == CopyDirection::HostToDevice;
    }

    void finish() override
    {
        for (const OfProcess& process : m_processes) {
            if (process.steps)
                process.steps->finish();
        }
        m_out.finish();
    }

private:
    struct OfProcess {
        std::unique_ptr<ProcessSteps> steps;
        std::array<std::uint64_t, 16> recentGraphs{}; ///< Their correlations. Launches may run side by side.
        std::size_t graphs = 0;
        std::optional<std::uint64_t> firstCorrelation; ///< Of its calls.

        void noteCalls(const Trace& trace, TrackId track)
        {
            for (const TraceLane& lane : trace.tracks()[track].lanes) {
                if (const std::uint64_t first = lane.blocks.front().firstCorrelation; first != 0)
                    firstCorrelation = std::min(firstCorrelation.value_or(first), first);
            }
        }

        bool beginsGraph(const Event& node)
        {
            if (std::ranges::count(recentGraphs, node.correlation) > 0)
                return false;
            recentGraphs.at(graphs++ % recentGraphs.size()) = node.correlation;
            return true;
        }
    };

    std::uint32_t nameOf(const Event& work)
    {
        if (work.signature >= m_namesOfSignatures.size())
            m_namesOfSignatures.resize(work.signature + std::size_t{1});
        std::uint32_t& name = m_namesOfSignatures[work.signature];
        if (name == 0)
            name = m_names.try_emplace(m_context.trace.nameOf(work), m_names.size() + 1).first->second;
        return static_cast<std::uint32_t>((name * m_context.trace.gpus().size()) + m_context.gpuIndexOf(work));
    }

    PassContext m_context;
    StepWriter m_out;
    std::vector<OfProcess> m_processes;
    std::map<std::string_view, std::uint32_t> m_names;
    std::vector<std::uint32_t> m_namesOfSignatures;
};

/// For an excerpt: those steps of the whole trace that lie within it.
class StepExcerpt : public Pass {
public:
    explicit StepExcerpt(const PassContext& context) : m_context(context) {}

    void finish() override
    {
        const Trace& trace = m_context.trace;
        const TimeRange scope = m_context.scope;
        StepWriter out(m_context.out, 0);
        std::map<std::uint32_t, std::uint32_t> loops;
        for (TrackId view = 0; view < trace.tracks().size(); ++view) {
            if (trace.tracks()[view].track.kind != TrackKind::Steps)
                continue;
            for (EventCursor cursor(trace, std::array{view}, scope); const Event* bar = cursor.next();) {
                // A step's end is the next one's first moment.
                if (bar->start < scope.start || bar->end - 1 > scope.end)
                    continue;
                Step step = stepOf(trace, *bar);
                const auto [entry, isNew] = loops.try_emplace(step.loop);
                if (isNew)
                    entry->second = out.begin(loopsOf(trace)[step.loop]).value();
                step.loop = entry->second;
                out.add(step);
            }
        }
        out.finish();
    }

private:
    PassContext m_context;
};

std::unique_ptr<Pass> makeStepPass(const PassContext& context)
{
    return context.scope == TimeRange::all() ? makePass<StepPass>(context) : makePass<StepExcerpt>(context);
}

} // namespace

const PassKind stepPass{
    .id = stepPassId, .version = 2, .make = makeStepPass, .check = [](const Trace& trace) { loopsOf(trace); }};

} // namespace warpline
