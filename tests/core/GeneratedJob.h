#pragma once

#include "core/analysis/ranks/RankChoice.h"
#include "core/present/findings/Findings.h"
#include "core/present/reports/Report.h"
#include "tests/support/JobScript.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace warpline::test {

/// A job that a test may change until it first opens it.
class Ranks : public testing::Test {
protected:
    using Doing = JobScript::Doing;

    void makeLate(std::uint32_t late, Doing doing)
    {
        m_job.doing = [=](std::uint32_t rank, std::uint32_t /*step*/) { return rank == late ? doing : Doing(); };
    }

    TracePointer open(const TracePart& part = {}, EventsNeeded needed = EventsNeeded::OfAllRanks)
    {
        if (m_folder.names().empty())
            m_job.save(m_folder.path());
        return partOf(openJob({m_folder.path()}, part, needed), part);
    }

    static nlohmann::json report(const TracePointer& trace, std::string_view name, std::string by = {})
    {
        std::ostringstream out;
        reportNamed(name).write(out, *trace, {{Format::Json}, std::move(by)});
        return nlohmann::json::parse(out.str());
    }

    static double micros(const nlohmann::json& nanoseconds) { return nanoseconds.get<double>() / microsecond; }

    Finding firstFinding() { return findingsOf(*open()).all.at(0); }

    TempFolder m_folder;
    JobScript m_job;
};

} // namespace warpline::test
