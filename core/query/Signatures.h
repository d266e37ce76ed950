#pragma once

#include "core/model/CallRole.h"
#include "core/store/Trace.h"

namespace warpline {

/// A trace's signatures for one thread that asks at every event. Trace::signature() searches and locks each time.
class Signatures {
public:
    explicit Signatures(const Trace& trace) : m_trace(trace) {}

    const Signature& of(const Event& event) { return *entryOf(event).signature; }
    /// Other for what is no call.
    CallRole roleOf(const Event& event) { return entryOf(event).role; }

private:
    struct Entry {
        const Signature* signature = nullptr;
        CallRole role = CallRole::Other;
    };

    const Entry& entryOf(const Event& event)
    {
        if (event.signature >= m_entries.size() || !m_entries[event.signature].signature) [[unlikely]]
            learn(event.signature);
        return m_entries[event.signature];
    }
    void learn(SignatureId id);

    const Trace& m_trace;
    std::vector<Entry> m_entries;
};

} // namespace warpline
