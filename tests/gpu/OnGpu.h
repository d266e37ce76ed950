#pragma once

#include "capture/launcher/Machine.h"
#include "core/analysis/Summary.h"
#include "core/import/OpenTrace.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Traces.h"

#include <gmock/gmock.h>

namespace warpline::test {

/// Without a GPU, each test is reported as skipped.
class OnGpu : public testing::Test {
protected:
    void SetUp() override
    {
        if (probeDriver().state != Driver::State::Ready)
            GTEST_SKIP() << "this machine has no GPU";
    }

    const Trace& record(const std::vector<std::string>& command, std::vector<std::string> options = {}, int status = 0)
    {
        options.insert(options.begin(), {"record", "-f", "-o", m_folder / "run.wlt"});
        options.emplace_back("--");
        options.insert(options.end(), command.begin(), command.end());
        m_outcome = runWarpline(options);
        EXPECT_EQ(m_outcome.status, status) << m_outcome.err;
        m_trace = openTrace(m_folder / "run.wlt");
        return *m_trace;
    }

    /// The same, for a run that must lose nothing.
    const Trace& recordWhole(const std::vector<std::string>& command, const std::vector<std::string>& options = {})
    {
        const Summary summary = summarize(record(command, options));
        EXPECT_TRUE(summary.complete);
        EXPECT_THAT(summary.warnings, testing::IsEmpty());
        return *m_trace;
    }

    static bool hasPyTorch()
    {
        return Child({"python3", "-c", "import torch; assert torch.cuda.is_available()"}).wait().status == 0;
    }

    StreamKind streamKindOf(const Event& work) const
    {
        const Stream* stream = m_trace->catalog().findStream(m_trace->trackOf(work));
        return stream ? stream->kind : StreamKind::Unknown;
    }

    TempFolder m_folder;
    Outcome m_outcome;
    TracePointer m_trace;
};

} // namespace warpline::test
