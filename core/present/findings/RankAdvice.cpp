// Advice on late ranks, on what communication costs, and on hangs.

#include "core/base/Units.h"
#include "core/model/Sensors.h"
#include "core/present/findings/Advice.h"
#include "core/present/host/HostWords.h"
#include "core/present/ranks/RankWords.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace warpline {
namespace {

/// `title` goes on from "Rank 2 is late", and `evidence` is about that rank.
Advice adviceOnHostLateness(const Case& found, const LateReason& reason, const std::string& comparison)
{
    const Trace& trace = traceOf(found.trace, jobOf(found.trace).ranks[reason.rank]);
    const std::string idle = "Its GPU is idle for " + comparison + ".";
    if (!reason.blame || reason.blame->site == 0)
        return {.title = reason.name.empty() ? ": code on the CPU" : ", in `" + reason.name + "`",
                .evidence = idle,
                .remedy =
                    "Look for what the late rank alone does on the CPU, such as logging, saving, evaluating or loading "
                    "slower data, and share it out or move it to another thread. `--rank` lists its gaps."};
    const HostBlame& blame = *reason.blame;
    const StackId site = blame.awaited && blame.awaited->site != 0 ? blame.awaited->site : blame.site;
    return {.title = ", in " + siteWords(trace, site),
            .evidence = fmt::format("{} Meanwhile it was {}.", idle, blameWords(trace, blame)),
            .remedy = remedyForHostFunction(trace, blame, false) + " Or share that work evenly among the ranks.",
            .callSite = lineOrLibraryOf(trace, site),
            .host = blameCells(trace, {&blame, 1})};
}

bool passesMessages(const Job& job)
{
    return std::ranges::any_of(job.ranks.front().channels,
                               [](const Channel& each) { return each.kind >= CollectiveKind::Send && !each.isOnHost; });
}

constexpr const char* remedyForMessages =
    "Split the work into parts, such as micro-batches or a halo and an interior, and let one part compute while "
    "another's data travel or the next rank works on it.";

Advice adviceOnLateness(const Case& found, const LateReason& reason)
{
    const auto each = [&](auto sum) {
        return static_cast<double>(sum) / static_cast<double>(std::max<std::uint64_t>(reason.stretches, 1));
    };
    const std::string comparison =
        fmt::format("{}{}, against {} on a usual rank", formatDuration(each(reason.own)),
                    found.steps > 0 ? " per step when it is late" : "", formatDuration(each(reason.usual)));
    const std::string computes =
        fmt::format("It computes for {}{}.", comparison,
                    reason.name.empty() ? "" : "; " + nameInSentence(reason.name) + " has most of the difference");
    const std::string clocks =
        reason.clock > 0 && reason.usualClock > 0
            ? fmt::format(" Its clock is at {:.0f} MHz, against {:.0f} MHz.", reason.clock, reason.usualClock)
            : "";
    switch (reason.kind) {
    case LateReason::Kind::Host: return adviceOnHostLateness(found, reason, comparison);
    case LateReason::Kind::MoreWork:
        return {.title = ": more work",
                .evidence = computes + (reason.launches > reason.usualLaunches
                                            ? fmt::format(" It launches {:.0f} kernels, against {:.0f}.",
                                                          each(reason.launches), each(reason.usualLaunches))
                                            : " Its kernels have larger grids."),
                .remedy = "Share the work evenly: by the cost of samples, cells or layers, and not by their number."};
    case LateReason::Kind::SlowerKernels:
        return {.title = ": slower kernels",
                .evidence = computes + " The kernels and their grids are the same." + clocks,
                .remedy = "Either its data take longer, or its GPU is slower or shared with another process. Run once "
                          "with the ranks on other GPUs: if the same GPU is late, have it checked."};
    case LateReason::Kind::Throttling:
        return {.title = ": a lowered clock (" + formatReading(Sensor::Throttling, reason.throttleReasons) + ")",
                .evidence = computes + clocks,
                .remedy = "The program is not at fault. Have that card's cooling and power limit checked, or leave its "
                          "host out of the job."};
    case LateReason::Kind::Copies:
        return {.title = ": longer copies",
                .evidence = "It copies for " + comparison + ".",
                .remedy =
                    "If it copies more, share the data evenly. If not, bind the rank to the cores and memory next "
                    "to its GPU, and check its PCIe link with `nvidia-smi -q`."};
    case LateReason::Kind::SharedGpu:
        return {.title = ": a shared GPU",
                .evidence = "Its kernels wait while those of another rank have the same GPU.",
                .remedy = "Processes take turns on a GPU, and a kernel that only waits for a peer uses up its turn. "
                          "Give each rank a GPU of its own. Ranks that use only MPI can also share one under MPS."};
    default:
        if (passesMessages(jobOf(found.trace)))
            return {.evidence = "All do about as much, but not at the same time, as the stages of a pipeline do.",
                    .remedy = remedyForMessages};
        return {.remedy = "No one cause stands out. Small differences add up where ranks meet often, so use fewer and "
                          "larger collectives, or let work run beside them."};
    }
}

std::string habitOf(const fault::LateRanks& facts)
{
    if (facts.steps == 0 || (facts.ranks.empty() && facts.reason.kind == LateReason::Kind::Unknown))
        return "";
    if (facts.ranks.empty())
        return fmt::format(" It is not always the same: {} ranks are the latest in one or more of the {} steps.",
                           formatCount(facts.latestRanks), formatCount(facts.steps));
    const std::string_view who = facts.ranks.size() == 1 ? "It" : "One of them";
    return facts.lateSteps == facts.steps ? fmt::format(" {} is the latest in every step.", who)
                                          : fmt::format(" {} is the latest in {} of {} steps.", who,
                                                        formatCount(facts.lateSteps), formatCount(facts.steps));
}

/// Below this, a message's time is mostly its latency.
constexpr std::uint64_t smallMessage = 64 << 10;

std::string describeTotal(const CollectiveTotal& total, const Case& found)
{
    const std::optional<double> rate = total.wait && total.bytes >= smallMessage ? total.meanBusRate() : std::nullopt;
    return fmt::format("{}{} has {}{}",
                       total.kind == CollectiveKind::Unknown ? "other communication" : nameOf(total.kind),
                       total.bytes > 0 ? " of " + formatBytes(total.bytes) : "",
                       formatDuration(found.steps > 0 ? total.steadyExposedTransfer / static_cast<Time>(found.steps)
                                                      : total.exposed - total.exposedWait),
                       rate ? ", at a bus bandwidth of " + formatRate(*rate) : "");
}

std::string remedyForExposure(const Case& found, const CollectiveTotal& costliest)
{
    const CollectiveKind kind = costliest.kind;
    if (costliest.bytes > 0 && costliest.bytes < smallMessage)
        return "Messages this small cost only their latency. Send fewer: put several values into one, or exchange them "
               "only every few steps.";
    if (costliest.isOnHost)
        return found.choose({.pyTorch = "For tensors on the GPU, use NCCL: init_process_group(\"nccl\").",
                             .anyOther = "Begin the exchange early with MPI's non-blocking calls, launch the work that "
                                         "does not need its result, and only then wait."});
    if (kind >= CollectiveKind::Send || kind == CollectiveKind::AllToAll)
        return remedyForMessages;
    if (found.program.framework == Framework::PyTorch && hasShares(kind))
        return "Let FSDP fetch the next layer while this one computes (forward_prefetch, backward_prefetch), shard "
               "only "
               "within a node, or communicate in bfloat16. A larger batch for each rank hides more.";
    return found.choose(
        {.pyTorch =
             "Pass async_op=True and wait only when the result is needed. If the model is a DistributedDataParallel, "
             "try a smaller bucket_cap_mb, bf16_compress_hook, or several batches under no_sync().",
         .anyOther = "Put the collective into a stream of its own, and launch work beside it that does not need its "
                     "result. Or send less: in lower precision, or less often."});
}

/// "Ranks 0 and 2 were in AllReduce number 12 for 5.1 s."
std::string whoIsStuck(const Job& job, const Hang& hang)
{
    constexpr std::size_t mostTold = 4;
    std::map<std::string, std::pair<std::vector<RankIndex>, Time>> byCollective;
    for (const CollectiveMember member : hang.stuck) {
        auto& [ranks, longest] = byCollective[collectiveWords(job, member)];
        ranks.push_back(member.rank);
        longest = std::max(longest, job.partOf(member).range.duration());
    }
    std::vector<std::string> sentences;
    for (const auto& [words, stuck] : byCollective | std::views::take(mostTold))
        sentences.push_back(fmt::format("{} had been in {} for {}.", capitalised(ranksWords(job, stuck.first)), words,
                                        formatDuration(stuck.second)));
    if (byCollective.size() > mostTold)
        sentences.emplace_back("`warpline report ranks` has the rest.");
    return fmt::to_string(fmt::join(sentences, " "));
}

std::string whatMissingRankDid(const Trace& trace, const Job& job, const MissingRank& missing)
{
    constexpr std::size_t mostFrames = 8;
    const std::string rank = capitalised(rankWords(job, missing.rank));
    if (!missing.doing)
        return missing.hasEnded ? " " + rank + " had ended by then." : "";
    HostStacks stacks(trace);
    std::vector<std::string> frames;
    const std::vector<StackId> own = stacks.ownFrames(trace.signature(missing.doing->sample.signature).stack.id);
    for (const StackId frame : own | std::views::reverse | std::views::take(mostFrames))
        frames.push_back(siteWords(trace, frame));
    return fmt::format(" {} was {}{}{}.", rank, doingWords(trace, *missing.doing), frames.empty() ? "" : " in ",
                       fmt::join(frames, ", called from "));
}

} // namespace

Advice adviceOn(const Case& found, const fault::LateRanks& facts)
{
    const Job& job = jobOf(found.trace);
    const Time count = std::max(static_cast<Time>(facts.steps), Time{1});
    const CollectiveKind kind = job.ranks[facts.example.rank].channelOf(job.partOf(facts.example)).kind;
    Advice advice = adviceOnLateness(found, facts.reason);
    advice.kind = "late-rank";
    advice.title.insert(0, facts.ranks.empty()
                               ? (facts.reason.kind == LateReason::Kind::Unknown ? "The ranks wait for each other"
                                                                                 : "The ranks take turns at being late")
                               : capitalised(ranksWords(job, facts.ranks)) +
                                     (facts.ranks.size() == 1 ? " is late" : " are late"));
    if (facts.ranks.size() != 1 && advice.evidence.starts_with("It"))
        advice.evidence.replace(0, 2, advice.evidence.starts_with("Its") ? "The latest rank'" : "The latest rank");
    advice.evidence =
        fmt::format("A usual rank waits for others for {} of {}{}, in communication such as {}.{}{}{}",
                    formatDuration(facts.waited / count), facts.steps > 0 ? "each " : "",
                    formatDuration(facts.time / count) + (facts.steps > 0 ? " step" : ""),
                    kind == CollectiveKind::Unknown ? "a collective" : nameOf(kind),
                    facts.ranks.empty() ? "" : " That is mostly for " + ranksWords(job, facts.ranks) + ".",
                    habitOf(facts), advice.evidence.empty() ? "" : " " + advice.evidence);
    advice.arithmetic = facts.ranks.empty() ? "The median rank's wait, while it runs no other kernel."
                                            : "How much longer the median rank waits than the latest does, while it "
                                              "runs no other kernel.";
    return advice;
}

Advice adviceOn(const Case& found, const fault::ExposedCommunication& facts)
{
    const RankTimes& usual = facts.usual;
    std::vector<std::string> parts;
    parts.reserve(facts.costliest.size());
    for (const CollectiveTotal& total : facts.costliest)
        parts.push_back(describeTotal(total, found));
    const bool mayBeWaiting = !facts.knowsWaits || jobOf(found.trace).fullSize() > jobOf(found.trace).ranks.size();
    return {"exposed-communication", "Communication is not hidden behind computation",
            fmt::format("{} communicates for {} of {}, and for {} of that it runs no other kernel{}. Of {}, {}.{}",
                        capitalised(rankWords(jobOf(found.trace), facts.rank)), formatDuration(usual.communication),
                        found.steps > 0 ? "each " + formatDuration(usual.range.duration()) + " step"
                                        : formatDuration(usual.range.duration()),
                        formatDuration(usual.exposed),
                        usual.exposedWait > 0 ? "; " + formatDuration(usual.exposedWait) + " of this is waiting" : "",
                        usual.exposedWait > 0 ? "the rest" : "this", fmt::join(parts, "; "),
                        mayBeWaiting ? " Some of it may be waiting for a late rank, whose trace is not here or could "
                                       "not be matched."
                                     : ""),
            "That exposed time, less the waits that are known, on the rank that has most.",
            remedyForExposure(found, facts.costliest.front())};
}

Advice adviceOn(const Case& found, const fault::StuckRanks& facts)
{
    constexpr std::size_t mostDescribed = 3;
    const Job& job = jobOf(found.trace);
    Advice advice{"hang", "The job hangs in " + collectiveWords(job, facts.stuck.front()), whoIsStuck(job, facts),
                  "None: it never finished."};
    std::vector<RankIndex> absent;
    for (const MissingRank& missing : facts.missing) {
        const Trace& own = traceOf(found.trace, job.ranks[missing.rank]);
        absent.push_back(missing.rank);
        if (absent.size() <= mostDescribed)
            advice.evidence += whatMissingRankDid(own, job, missing);
        if (absent.size() == 1 && missing.doing && missing.doing->site != 0) {
            advice.callSite = lineOrLibraryOf(own, missing.doing->site);
            advice.host = blameCells(own, std::array{HostBlame{*missing.doing}});
        }
    }
    const bool isDeadlock =
        !absent.empty() && std::ranges::count(facts.stuck, absent.front(), &CollectiveMember::rank) > 0;
    if (isDeadlock) {
        advice.title = "The job hangs: the ranks wait for each other in different collectives";
        advice.remedy =
            "Make all ranks of a group call its collectives in the same order, and give each send a receive "
            "that its peer can reach. Look for a branch that only some ranks take.";
    } else if (!absent.empty()) {
        const CollectiveMember stuck = facts.stuck.front();
        const CollectiveKind kind = job.ranks[stuck.rank].channelOf(job.partOf(stuck)).kind;
        const std::string message = kind == CollectiveKind::Send ? "its Recv" : "its Send";
        advice.title = fmt::format("The job hangs: {} never came to {}", ranksWords(job, absent),
                                   isMessage(kind) ? message : collectiveWords(job, stuck));
        advice.remedy = "Find why it did not get there: a branch that only it takes, data that ran out or never came, "
                        "or an error in its output.";
    } else if (facts.untraced > 0 || job.ranks.size() == 1) {
        advice.remedy = "The rank that never came is among those whose traces are not here. Open the folder that has "
                        "the files of all ranks.";
    } else {
        advice.remedy = "No rank is missing. Check that all pass the same size and type, and look for a broken link; "
                        "NCCL_DEBUG=INFO tells of NCCL's.";
    }
    return advice;
}

} // namespace warpline
