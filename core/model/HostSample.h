#pragma once

// A host sample is a stretch of time in which a thread was seen in one state with one stack.
//
//   Signature::subtype   the ThreadState
//   Signature::cause     what it was BlockedOn
//   Signature::stack     native and Python frames, woven into one; none if it could not be read
//   Event::detail        see Event::gilHolder() and Event::coresGiven()

#include "core/model/Event.h"

#include <array>
#include <string_view>

namespace warpline {

enum class ThreadState : std::uint32_t {
    Unknown = 0,
    Running = 1,
    Sleeping = 2,
    Io = 3,
    Lock = 4,
    Gil = 5,
    Gc = 6,
    NoCore = 7,
};

/// For ThreadState::Io.
enum class BlockedOn : std::uint32_t {
    Unknown = 0,
    File = 1,
    Pipe = 2, ///< Or a socket, or several descriptors at once.
    Child = 3,
    PageFault = 4,
    Device = 5, ///< Such as the GPU's driver, or a terminal.
};

struct StateWords {
    std::string_view key; ///< In reports. Never changes.
    std::string_view title;
    std::string_view doing; ///< Goes on from "the thread was ".
};

/// By ThreadState.
constexpr std::array<StateWords, 8> threadStates{{
    {"unknown", "State unknown", "in an unknown state"},
    {"running", "Running", "running"},
    {"sleeping", "Sleeping", "sleeping"},
    {"io", "Blocked on I/O", "blocked on input or output"},
    {"lock", "Blocked on a lock", "blocked on a lock"},
    {"gil", "Waiting for the GIL", "waiting for the GIL"},
    {"gc", "Collecting garbage", "collecting garbage"},
    {"no-core", "Waiting for a core", "ready to run, but without a core"},
}};

constexpr ThreadState stateOf(const Signature& sample)
{
    return static_cast<ThreadState>(sample.subtype < threadStates.size() ? sample.subtype : 0);
}

constexpr BlockedOn blockedOnOf(const Signature& sample)
{
    return static_cast<BlockedOn>(sample.cause);
}

constexpr const StateWords& wordsOf(ThreadState state)
{
    return threadStates.at(static_cast<std::size_t>(state));
}

/// Whether it needs a core to go on.
constexpr bool isWorking(ThreadState state)
{
    return state == ThreadState::Running || state == ThreadState::Gc || state == ThreadState::NoCore;
}

/// Without its name and stack.
constexpr Signature hostSampleOf(ThreadState state, BlockedOn blockedOn = BlockedOn::Unknown)
{
    return {.kind = EventKind::HostSample,
            .subtype = static_cast<std::uint32_t>(state),
            .cause = static_cast<std::uint32_t>(blockedOn)};
}

} // namespace warpline
