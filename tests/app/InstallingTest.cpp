#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace warpline::test {
namespace {

using namespace testing;

class Installed : public Test {
protected:
    void SetUp() override
    {
        const Outcome installing =
            Child({WARPLINE_CMAKE, "--install", WARPLINE_BUILD, "--prefix", m_folder / "first"}).wait();
        ASSERT_EQ(installing.status, 0) << installing.err;
        std::filesystem::rename(m_folder / "first", m_prefix);
    }

    std::string completing(const std::string& words) const
    {
        return Child({"bash", "-c", R"(PATH=$0/bin:$PATH; . "$0/share/bash-completion/completions/warpline"
COMP_WORDS=(warpline $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _warpline; echo -n "${COMPREPLY[*]}")",
                      m_prefix, words})
            .wait()
            .out;
    }

    TempFolder m_folder;
    std::string m_prefix = m_folder / "moved elsewhere";
};

TEST_F(Installed, RunsFromAnyPlaceAndHasItsManualAndCompletion)
{
    const std::string program = m_prefix + "/bin/warpline";
    EXPECT_THAT(Child({program, "report", "kernels", m_prefix + "/share/warpline/demo.wlt"}).wait().out,
                HasSubstr("saxpy"));
    const auto collectorIn = [](const Outcome& doctor) {
        return doctor.out.find("libwarpline-collector.so") != std::string::npos;
    };
    EXPECT_EQ(collectorIn(Child({program, "doctor", "--quick"}).wait()),
              collectorIn(runWarpline({"doctor", "--quick"})));
    EXPECT_THAT(readFile(m_prefix + "/share/man/man1/warpline.1"),
                AllOf(HasSubstr(".SS record"), HasSubstr(R"(\-\-nvtx\-range)"), HasSubstr(".SS nvprof")));
    EXPECT_THAT((std::array{completing("re"), completing("report ker"), completing("record --nv"),
                            completing("record -- ./app --nv"), completing("record --si")}),
                ElementsAre("record report", "kernels", "--nvtx-range", "", ""));
}

TEST_F(Installed, NeitherItNorTheBuildLoadsLibrariesFromTheCurrentFolder)
{
    writeFile(m_folder / "libz.so.1", "not a library");
    const Setting there{.folder = m_folder.path(), .environment = {"LD_LIBRARY_PATH"}};
    EXPECT_EQ(runWarpline({"--version"}, there).status, 0);
    EXPECT_EQ(Child({m_prefix + "/bin/warpline", "--version"}, there).wait().status, 0);
}

} // namespace
} // namespace warpline::test
