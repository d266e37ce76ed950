// Built once for each reader. Its first argument that is no option is the corpus, which it seeds.

#include "tests/fuzz/Fuzzing.h"
#include "tests/support/Sandbox.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv)
{
    const std::span arguments(*argv + 1, static_cast<std::size_t>(*argc - 1));
    const auto corpus = std::ranges::find_if(arguments, [](const char* each) { return *each != '-'; });
    if (corpus != arguments.end() && std::filesystem::is_directory(*corpus)) {
        for (int number = 0; const std::string& seed : warpline::test::seedsFor(WARPLINE_FUZZED_READER))
            warpline::test::writeFile(std::string(*corpus) + "/seed-" + std::to_string(++number), seed);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    warpline::test::exercise(std::string(data, data + size));
    return 0;
}
// NOLINTEND(readability-identifier-naming)
