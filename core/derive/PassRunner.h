#pragma once

#include "core/derive/Pass.h"

namespace warpline {

/// Runs passes over one trace. Those that follow the work share one walk through it. With more than two cores, that
/// walk, the search for launch calls and each pass have a thread of their own.
class PassRunner {
public:
    PassRunner(const Trace& trace, Time shift, TimeRange scope, const StepChoice& steps);
    PassRunner(const PassRunner&) = delete;
    PassRunner& operator=(const PassRunner&) = delete;
    ~PassRunner();

    void add(const PassKind& kind, PassWriter& out);
    void run(const Progress& progress);

private:
    struct Running;

    void walkWork(const Progress& progress);

    const Trace& m_trace;
    Time m_shift;
    TimeRange m_scope;
    const StepChoice& m_steps;
    bool m_hasThreads = false;
    std::vector<std::unique_ptr<Running>> m_passes;
    std::vector<Running*> m_followers;
};

} // namespace warpline
