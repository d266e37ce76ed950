#include "core/analysis/bandwidth/Copies.h"
#include "tests/gpu/OnGpu.h"

#include <sstream>

namespace warpline::test {
namespace {

TEST_F(OnGpu, PinnedBandwidthAgreesWithCudaEventsWithinThreePercent)
{
    const std::vector<CopySeries> all = copySeriesOf(recordWhole({testFile("copies")}));
    const auto pinned = std::ranges::find(all, "HtoD pinned", &CopySeries::title);
    ASSERT_NE(pinned, all.end());
    std::istringstream printed(m_outcome.out);
    int compared = 0;
    for (double size = 0, rate = 0; printed >> size >> rate; ++compared) {
        const auto point = std::ranges::find(
            pinned->points, size, [](const SizePoint& each) { return static_cast<double>(each.typical.amount); });
        ASSERT_NE(point, pinned->points.end());
        EXPECT_NEAR(point->rate() / rate, 1, 0.03) << size;
        EXPECT_NEAR(pinned->fit.value().bytesPerSecond / rate, 1, 0.05) << size;
    }
    EXPECT_EQ(compared, 3);
}

} // namespace
} // namespace warpline::test
