#include "core/base/CommandLine.h"
#include "core/base/Escaping.h"
#include "core/base/JsonText.h"
#include "core/base/Units.h"
#include "core/model/Names.h"
#include "tests/core/RandomTraces.h"
#include "tests/support/Sandbox.h"

namespace warpline::test {
namespace {

TEST(Units, DurationsHaveFourDigitsAndNeverRoundIntoAThousand)
{
    EXPECT_EQ(formatDuration(Time{0}), "0 ns");
    EXPECT_EQ(formatDuration(Time{800}), "800 ns");
    EXPECT_EQ(formatDuration(Time{12'345}), "12.35 µs");
    EXPECT_EQ(formatDuration(Time{999'990}), "1.000 ms");
    EXPECT_EQ(formatDuration(Time{99'999}), "100.0 µs");
    EXPECT_EQ(formatDuration(Time{-1500}), "-1.500 µs");
    EXPECT_EQ(formatDuration(3600 * second), "3600.0 s");
}

TEST(Units, MomentsKeepTheirNanosecondsInALongRun)
{
    EXPECT_EQ(formatMoment((30'000'000 * second) + 1), "30000000.000000001 s");
    EXPECT_EQ(formatMoment(1'250'000, 50'000, 2 * millisecond), "1.25 ms");
    EXPECT_EQ(formatMoment(-500'000, 500'000, 2 * millisecond), "-0.5 ms");
    EXPECT_EQ(formatMoment(20 * second, 10 * second, 60 * second), "20 s");
}

TEST(Units, SizesAreBinaryAndRatesDecimal)
{
    EXPECT_EQ(formatBytes(100), "100 B");
    EXPECT_EQ(formatBytes(1536), "1.5 KiB");
    EXPECT_EQ(formatBytes(100U << 20), "100 MiB");
    EXPECT_EQ(formatRate(25.31e9), "25.31 GB/s");
    EXPECT_EQ(formatCount(1'234'567), "1,234,567");
    EXPECT_EQ(bytesPerSecond(4, 0), std::nullopt);
}

TEST(Names, OnlyMangledSymbolsAreDemangled)
{
    EXPECT_EQ(demangle("_Z5saxpyfPKfPf"), "saxpy(float, float const*, float*)");
    EXPECT_EQ(demangle("f"), "f");
    EXPECT_EQ(demangle("_Zbroken"), "_Zbroken");
}

TEST(Names, TheBareNameIsTheFunctionsOwn)
{
    EXPECT_EQ(
        bareName("void at::native::(anonymous namespace)::fill<4, f(int)::{lambda()#1}>(int, std::array<char*, 2ul>)"),
        "fill");
    EXPECT_EQ(bareName("std::enable_if<true, void>::type gemv<float>(float*)"), "gemv");
    EXPECT_EQ(bareName("float timed<void (*)(int)>(int, void (*)(int)) [clone .constprop.0]"), "timed");
    EXPECT_EQ(bareName("sm90_xmma_gemm"), "sm90_xmma_gemm");
    EXPECT_EQ(bareName("(odd)"), "(odd)");
}

TEST(Escaping, InvalidUtf8AndControlCharactersNeverPassThrough)
{
    EXPECT_EQ(printable("a\x1b[0m\n\xc2\x9b µ"), "a\\x1b[0m\\x0a\\x9b µ");
    EXPECT_EQ(printable("\xff|\xc0\x80|\xed\xa0\x80|\xe2\x82"), "\uFFFD|\uFFFD|\uFFFD|\uFFFD");
    EXPECT_EQ(jsonString("q\"\\\n\xff"), R"("q\"\\\n\ufffd")");
    EXPECT_EQ(csvField("a,\"b\""), "\"a,\"\"b\"\"\"");
    EXPECT_EQ(csvField(" @sum"), "' @sum");
    EXPECT_EQ(elide("µµµµµ", 3), "µµ…");
}

TEST(CommandLines, SplitAsAShellDoesButExpandNothing)
{
    EXPECT_EQ(splitCommand(R"( a  'b c' "d\"e\n" f\ g '' $HOME * )"),
              (std::vector<std::string>{"a", "b c", "d\"e\\n", "f g", "", "$HOME", "*"}));
    EXPECT_EQ(errorFrom([] { splitCommand("it's"); }), "the quote ' is opened and never closed");
}

TEST(CommandLines, SplittingUndoesJoining)
{
    checkProperty([] {
        const auto words = *rc::gen::arbitrary<std::vector<std::string>>();
        RC_ASSERT(splitCommand(joinCommand(words)) == words);
    });
}

} // namespace
} // namespace warpline::test
