#include "core/query/Signatures.h"

#include "core/base/Bytes.h"

namespace warpline {

void Signatures::learn(SignatureId id)
{
    const Signature& signature = m_trace.signature(id);
    if (id >= m_trace.signatureCount())
        throw DamagedData("an event has a signature of the index");
    m_entries.resize(std::max<std::size_t>(m_entries.size(), id + std::size_t{1}));
    m_entries[id] = {&signature, isCall(signature.kind) ? roleOfCall(m_trace.text(signature.name)) : CallRole::Other};
}

} // namespace warpline
