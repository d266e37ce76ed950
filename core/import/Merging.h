#pragma once

#include "core/model/Event.h"

#include <string>
#include <unordered_map>
#include <vector>

namespace warpline {

class Import;
class Trace;

/// Adds all of `trace`, under processes of its own, with its origin at `originUnixNs`. `name` is that of its file.
void mergeInto(Import& import, const Trace& trace, const std::string& name, Time originUnixNs);

/// Gives the events of a trace to a builder, which numbers their tracks and names anew.
class Translator {
public:
    /// `firstProcess` is added to the index of every process, and `offset` to every time.
    Translator(Import& import, const Trace& trace, std::uint32_t firstProcess, Time offset);

    void add(const Event& event);
    void addMeasurements();

private:
    Import& m_import;
    const Trace& m_trace;
    std::uint32_t m_firstProcess;
    Time m_offset;
    std::vector<TrackId> m_tracks;
    std::unordered_map<SignatureId, SignatureId> m_signatures;
};

} // namespace warpline
