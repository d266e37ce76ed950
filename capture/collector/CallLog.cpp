#include "capture/collector/CallLog.h"

#include "capture/collector/ThisProcess.h"
#include "core/base/Error.h"

#include <cstring>

namespace warpline {
namespace {

constexpr std::size_t chunkBytes = std::size_t{32} << 10;
/// What half a million calls a second fill between two reads.
constexpr std::size_t mostReadyChunks = 160;

} // namespace

bool CallLog::Lane::takeChunk(std::size_t bytes, bool hasReturned)
{
    Chunk* next = m_log.nextChunk(*this, bytes);
    if (!next)
        m_log.m_dropped += hasReturned ? 1 : 0;
    m_filling = next ? next : m_filling;
    return next != nullptr;
}

CallLog::CallLog(std::size_t mostBytes) : m_mostBytes(mostBytes)
{
    const auto onThreadEnd = [](void* own) {
        Lane& lane = *static_cast<Lane*>(own);
        if (isForkedChild())
            return; // The lock may be held for ever.
        const std::scoped_lock lock(lane.m_log.m_mutex);
        lane.m_hasEnded = true;
    };
    if (::pthread_key_create(&m_key, onThreadEnd) != 0)
        throw Error("the process has used up its keys for threads' data");
}

CallLog::~CallLog()
{
    ::pthread_key_delete(m_key);
}

CallLog::Lane& CallLog::renewLane()
{
    auto* own = static_cast<Lane*>(::pthread_getspecific(m_key));
    if (!own) {
        const std::scoped_lock lock(m_mutex);
        own = &m_lanes.emplace_back(*this, threadId());
        ::pthread_setspecific(m_key, own);
    }
    own->m_depth = 0;
    own->m_restarts = m_restarts.load(std::memory_order_relaxed);
    return *own;
}

void CallLog::restart()
{
    ++m_restarts;
    read([](std::uint32_t, const LoggedCall&, std::string_view) {});
    for (Lane* each : lanes())
        each->m_open.clear();
    m_dropped = 0;
}

std::uint16_t CallLog::currentCall() const
{
    const auto* own = static_cast<const Lane*>(::pthread_getspecific(m_key));
    return own && own->m_depth > 0 && own->m_restarts == m_restarts ? own->m_entered[own->m_depth - 1].id : 0;
}

CallLog::Chunk* CallLog::nextChunk(Lane& lane, std::size_t bytes)
{
    const std::scoped_lock lock(m_mutex);
    if (m_bytesInUse >= m_mostBytes)
        return nullptr;
    if (m_ready.empty())
        m_ready.emplace_back();
    if (std::vector<char>& room = m_ready.front().bytes; room.size() < bytes)
        room.resize(std::max(bytes, chunkBytes));
    lane.m_chunks.splice(lane.m_chunks.end(), m_ready, m_ready.begin());
    m_bytesInUse += lane.m_chunks.back().bytes.size();
    return &lane.m_chunks.back();
}

std::vector<CallLog::Lane*> CallLog::lanes()
{
    const std::scoped_lock lock(m_mutex);
    std::vector<Lane*> all;
    for (Lane& each : m_lanes)
        all.push_back(&each);
    return all;
}

void CallLog::read(const Visit& visit)
{
    for (Lane* each : lanes())
        readLane(*each, visit);
}

void CallLog::readLane(Lane& lane, const Visit& visit)
{
    std::list<Chunk> spare; // Freed once the lock is given up.
    std::unique_lock lock(m_mutex);
    const bool hasEnded = lane.m_hasEnded;
    // Chunks that come meanwhile must wait, or a busy thread could keep us here.
    for (std::size_t left = lane.m_chunks.size(); left-- > 0;) {
        Chunk& chunk = lane.m_chunks.front();
        lock.unlock();
        readChunk(lane, chunk, visit);
        lock.lock();
        if (left == 0 && !hasEnded)
            return;
        lane.m_read = 0;
        chunk.used = 0;
        m_bytesInUse -= chunk.bytes.size();
        std::list<Chunk>& to = m_ready.size() < mostReadyChunks ? m_ready : spare;
        to.splice(to.begin(), lane.m_chunks, lane.m_chunks.begin());
    }
    if (hasEnded)
        m_lanes.remove_if([&](const Lane& each) { return &each == &lane; });
}

void CallLog::readChunk(Lane& lane, const Chunk& chunk, const Visit& visit)
{
    for (const std::size_t used = chunk.used.load(std::memory_order_acquire); lane.m_read < used;) {
        LoggedCall call;
        std::memcpy(&call, chunk.bytes.data() + lane.m_read, sizeof call);
        const std::string_view stack(chunk.bytes.data() + lane.m_read + sizeof call, call.stackBytes);
        lane.m_read += sizeof call + stack.size();

        std::string stackAtStart;
        for (auto& open = lane.m_open; !open.empty() && open.back().first.depth >= call.depth; open.pop_back()) {
            if (open.back().first.correlation == call.correlation)
                stackAtStart = std::move(open.back().second);
        }
        if (call.end == 0)
            lane.m_open.emplace_back(call, stack);
        else
            visit(lane.m_thread, call, stack.empty() ? stackAtStart : stack);
    }
}

void CallLog::forEachOpen(const Visit& visit)
{
    for (const Lane* each : lanes()) {
        for (const auto& [call, stack] : each->m_open)
            visit(each->m_thread, call, stack);
    }
}

} // namespace warpline
