#include "core/analysis/kernel/KernelFaults.h"

#include "core/analysis/kernel/CodeSums.h"
#include "core/analysis/kernel/KernelFacts.h"
#include "core/base/Matching.h"
#include "core/model/Names.h"

#include <cmath>
#include <functional>

namespace warpline {
namespace {

using FaultKind = KernelFault::Kind;

// In percent of a part's peak.
constexpr double limitingLoad = 60;
constexpr double roofLoad = 80;
constexpr double usualBestLoad = 85;
constexpr double reachableLoad = 92;

double real(std::uint64_t count)
{
    return static_cast<double>(count);
}

/// What is left of `whole` without `removed`, from 0 to 1.
double shareLeft(double removed, double whole)
{
    return whole > 0 ? std::clamp(1 - (removed / whole), 0.0, 1.0) : 1;
}

/// A little more than the ideal comes from edges and alignment, and is not worth a change.
double beyondIdeal(std::uint64_t count, std::uint64_t ideal)
{
    return ideal > 0 && real(count) >= 1.5 * real(ideal) ? real(count - ideal) : 0;
}

/// At worst, a mended kernel takes twice as long as is likely.
KernelFault::Saving savingBetween(double likely, double most)
{
    return {std::max((2 * likely) - 1, 0.0), likely, std::max(likely, most)};
}

/// The kernel keeps its busiest part as busy as before, so its time falls as the greatest load does.
KernelFault::Saving savingOfLighterLoads(const Loads& before, const Loads& after)
{
    // Atomic sums of floats at one address queue when their unit is at a third of its peak.
    const double limiting = before.busiest() == Loads::L2Atomics ? 33 : limitingLoad;
    const double load = std::max(before.greatest(), 1.0);
    double mostRelief = 0;
    for (std::size_t part = 0; part < Loads::Count; ++part)
        mostRelief = std::max(mostRelief, before.percents.at(part) - after.percents.at(part));
    // Where no part is busy, warps wait, and may go on waiting.
    const double likely = (before.greatest() - after.greatest()) / std::max(load, limiting);
    return savingBetween(likely, std::min(mostRelief / load, 1 - (after.greatest() / std::max(load, reachableLoad))));
}

class KernelJudge {
public:
    explicit KernelJudge(const KernelFacts& facts)
        : m_facts(facts), m_code(facts.measurement.code), m_all(CodeSums(m_code).all.counts), m_loads(facts)
    {
    }

    std::vector<KernelFault> judge()
    {
        findUncoalesced();
        findBankConflicts();
        findAtomics();
        findSpills();
        findDivergence();
        findFp64();
        findIdleMultiprocessors();
        findTooFewWarps();
        std::erase_if(m_found, [](const KernelFault& each) { return !(each.saving.likely >= 0.05); });
        std::ranges::stable_sort(m_found, std::greater(), [](const KernelFault& each) { return each.saving.likely; });
        return std::move(m_found);
    }

private:
    using Waste = std::function<double(const Instruction&)>;

    double sumOf(const Waste& waste) const
    {
        double sum = 0;
        for (const Instruction& each : m_code.instructions)
            sum += waste(each);
        return sum;
    }

    void addInCode(FaultKind kind, const Waste& waste, const Loads& after)
    {
        std::map<SourcePlace, std::pair<double, InstructionCounts>> lines;
        for (const Instruction& each : m_code.instructions) {
            if (const double amount = waste(each); amount > 0) {
                lines[each.place].first += amount;
                lines[each.place].second += each.counts;
            }
        }
        const auto worst = std::ranges::max_element(lines, {}, [](const auto& line) { return line.second.first; });
        KernelFault::Saving saving = savingOfLighterLoads(m_loads, after);
        // The caches serve neighbouring sectors faster than scattered ones, so more than their number falls.
        if (kind == FaultKind::Uncoalesced)
            saving.most = std::max(saving.most, saving.likely + (saving.likely * (1 - saving.likely) * 2 / 3));
        if (worst != lines.end())
            m_found.push_back(
                {kind, saving, worst->first, worst->second.second, worst->second.first / sumOf(waste), m_loads, after});
    }

    void addInLaunch(FaultKind kind, KernelFault::Saving saving)
    {
        const auto first = std::ranges::find_if(m_code.instructions, [&](const Instruction& each) {
            return each.place && demangle(m_code.functions[each.function]) == m_facts.name;
        });
        m_found.push_back({.kind = kind,
                           .saving = saving,
                           .place = first == m_code.instructions.end() ? SourcePlace() : first->place,
                           .before = m_loads});
    }

    double sharedLoad() const { return std::min(m_facts["shared_utilization"].value_or(0), m_loads[Loads::L1]); }

    /// The caches beyond L1 gain only where they move more than the kernel would then ask for.
    Loads withoutSectors(double removed) const
    {
        constexpr double bytesInSector = 32;
        const auto sum = [&](std::string_view read, std::string_view written) {
            return m_facts[read].value_or(0) + m_facts[written].value_or(0);
        };
        const double all = real(m_all.sectors) + real(m_all.localSectors);
        const double inL2 = sum("l2_tex_read_transactions", "l2_tex_write_transactions");
        const double inDram = sum("dram_read_bytes", "dram_write_bytes") / bytesInSector;
        Loads after = m_loads;
        after[Loads::L1] = sharedLoad() + ((m_loads[Loads::L1] - sharedLoad()) * shareLeft(removed, all));
        after[Loads::L2] *= shareLeft(std::min(inL2 - (all - removed), removed), inL2);
        after[Loads::Dram] *= shareLeft(std::min(inDram - (all - removed), removed), inDram);
        return after;
    }

    Loads withoutPasses(double removed) const
    {
        Loads after = m_loads;
        after[Loads::L1] -= sharedLoad() * (1 - shareLeft(removed, real(m_all.sharedPasses)));
        return after;
    }

    void findUncoalesced()
    {
        const Waste waste = [](const Instruction& each) {
            return each.counts.globalAtomics > 0 ? 0 : beyondIdeal(each.counts.sectors, each.counts.sectorsIdeal);
        };
        addInCode(FaultKind::Uncoalesced, waste, withoutSectors(sumOf(waste)));
    }

    static double excessPasses(const Instruction& each)
    {
        return beyondIdeal(each.counts.sharedPasses, each.counts.sharedPassesIdeal);
    }

    void findBankConflicts()
    {
        const Waste waste = [](const Instruction& each) {
            return each.counts.sharedAtomics > 0 ? 0 : excessPasses(each);
        };
        addInCode(FaultKind::BankConflicts, waste, withoutPasses(sumOf(waste)));
    }

    void findAtomics()
    {
        // Atomics that are spread over all of L2 have no cheaper way.
        if (m_all.globalAtomics > 0 && m_loads[Loads::L2Atomics] > 2 * m_loads[Loads::L2]) {
            Loads after = m_loads;
            after[Loads::L2Atomics] = 0;
            addInCode(
                FaultKind::Atomics, [](const Instruction& each) { return real(each.counts.globalAtomics); }, after);
            return;
        }
        const Waste waste = [](const Instruction& each) {
            return each.counts.sharedAtomics > 0 ? excessPasses(each) : 0;
        };
        addInCode(FaultKind::Atomics, waste, withoutPasses(sumOf(waste)));
    }

    void findSpills()
    {
        const double accesses = sumOf(
            [](const Instruction& each) { return each.counts.localSectors > 0 ? real(each.counts.executed) : 0; });
        const double ofAnyMemory = sumOf([](const Instruction& each) {
            const InstructionCounts& counts = each.counts;
            return counts.localSectors > 0 || counts.sectors > 0 || counts.sharedPasses > 0 ? real(counts.executed) : 0;
        });
        Loads after = withoutSectors(real(m_all.localSectors));
        after[Loads::Issue] *= shareLeft(accesses, real(m_all.executed));
        after[Loads::LoadStore] *= shareLeft(accesses, ofAnyMemory);
        addInCode(FaultKind::Spills, [](const Instruction& each) { return real(each.counts.localSectors); }, after);
    }

    void findDivergence()
    {
        const double threads = std::max(real(m_facts.signature.launch.block.volume()), 1.0);
        const double inWarp = threads / std::ceil(threads / std::max(m_facts.limits.warpSize, 32U));
        const Waste waste = [&](const Instruction& each) {
            return std::max(real(each.counts.executed) - (real(each.counts.threads) / inWarp), 0.0);
        };
        // Some idle threads are usual, as at the end of a reduction.
        const double left = shareLeft(sumOf(waste), real(m_all.executed));
        if (left >= 0.75)
            return;
        Loads after = m_loads;
        for (std::size_t part = Loads::Issue; part < Loads::Count; ++part)
            after.percents.at(part) *= left;
        addInCode(FaultKind::Divergence, waste, after);
    }

    /// A kernel that means to compute in FP64 does not convert its floats there and back all the time.
    void findFp64()
    {
        const auto executionsOf = [&](std::string_view opcode) {
            return sumOf([&](const Instruction& each) {
                return containsAny(each.text, {opcode}) ? real(each.counts.executed) : 0;
            });
        };
        const double widened = executionsOf("F2F.F64.F32");
        const double narrowed = executionsOf("F2F.F32.F64");
        if (widened == 0 || narrowed < widened / 8 || widened + narrowed < real(m_all.fp64) / 20)
            return;
        Loads after = m_loads;
        after[Loads::Fp64] = 0;
        after[Loads::Issue] *= shareLeft(widened + narrowed, real(m_all.executed));
        after[Loads::Special] *= shareLeft(widened + narrowed, widened + narrowed + executionsOf("MUFU"));
        addInCode(FaultKind::Fp64, [](const Instruction& each) { return real(each.counts.fp64); }, after);
    }

    /// The share of the busiest multiprocessor's time that the average one has work.
    double evenness() const
    {
        const double busiest = m_facts["sm_busy_max"].value_or(0);
        return busiest > 0 ? m_facts["sm_busy_avg"].value_or(busiest) / busiest : 1;
    }

    /// A shorter kernel is mostly its own start and end, which no other grid would shorten.
    bool isLongEnoughToSpread() const { return m_facts.event.duration() >= 20 * microsecond; }

    void findIdleMultiprocessors()
    {
        if (evenness() > 0.85 || !isLongEnoughToSpread())
            return;
        const bool isSmall = m_facts.signature.launch.grid.volume() < m_facts.limits.multiprocessors;
        const double likely = 1 - std::max(evenness(), m_loads.greatest() / usualBestLoad);
        // With more blocks, each multiprocessor may also get more warps.
        const double spread = isSmall ? std::min(evenness(), m_facts.waves().value_or(1)) : evenness();
        addInLaunch(isSmall ? FaultKind::SmallGrid : FaultKind::Tail,
                    savingBetween(likely, 1 - std::max(spread, m_loads.greatest() / 100)));
    }

    /// More warps hide only waiting, and each hides less than the one before.
    void findTooFewWarps()
    {
        const std::optional<double> waves = m_facts.waves();
        const double load = m_loads.greatest();
        // Kernels for tensor cores hide latency with few warps, by design.
        if (!waves || !m_facts.occupancy || !isLongEnoughToSpread() || load >= limitingLoad || evenness() <= 0.85 ||
            m_loads[Loads::Tensor] > 1 || m_facts["stalled_long_scoreboard"].value_or(0) < 30)
            return;
        const bool lacksBlocks = *waves <= 1;
        double gain = lacksBlocks ? 1 / *waves : std::min(100 / m_facts.occupancy->percent, *waves);
        if (!lacksBlocks && m_facts.occupancy->limit == OccupancyLimit::Registers)
            gain = std::min(gain, 2.0); // With still fewer, it would spill.
        if (gain >= 2)
            addInLaunch(lacksBlocks ? FaultKind::SmallGrid : FaultKind::Occupancy,
                        {0, 1 - std::max(1 / std::sqrt(gain), load / usualBestLoad),
                         1 - std::max(1 / gain, load / reachableLoad)});
    }

    const KernelFacts& m_facts;
    const CodeProfile& m_code;
    InstructionCounts m_all;
    Loads m_loads;
    std::vector<KernelFault> m_found;
};

} // namespace

std::vector<KernelFault> kernelFaultsOf(const KernelFacts& facts)
{
    // The counters of a shorter one show mostly how it starts.
    constexpr Time shortest = 10 * microsecond;
    return facts.limiter() && facts.event.duration() >= shortest ? KernelJudge(facts).judge()
                                                                 : std::vector<KernelFault>();
}

std::optional<Loads::Part> roofOf(const KernelFacts& facts)
{
    const Loads loads(facts);
    if (!kernelFaultsOf(facts).empty())
        return std::nullopt;
    if (loads[Loads::Tensor] >= roofLoad)
        return Loads::Tensor;
    // Only counts of instructions can show that the bytes and the arithmetic are all needed.
    for (const Loads::Part part : {Loads::Dram, Loads::Fp32, Loads::Fp64}) {
        if (loads[part] >= roofLoad && CodeSums(facts.measurement.code).isCounted())
            return part;
    }
    return std::nullopt;
}

} // namespace warpline
