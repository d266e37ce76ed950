#pragma once

// How `warpline trigger` and the window reach a recorder that is armed, or keeps only the latest stretch. It is a local
// socket that has no file, named after the recorder's pid. Each side has the kernel say whose the other is.

#include "core/base/File.h"
#include "core/base/Time.h"

#include <functional>
#include <optional>

namespace warpline {

class TriggerCall {
public:
    /// Nothing if that process is no such recorder. Throws if it is another user's. A `duration` of 0 is the run's own.
    static std::optional<TriggerCall> send(int pid, Time duration);

    /// Waits until the trace is saved, and returns its path. Throws the recorder's complaint.
    std::string await(const std::function<void(const std::string& note)>& hear) const;
    /// Asks for the trace now. Safe in a signal handler.
    void interrupt() const { write(interruption); }

    // For the recorder.

    Time duration() const { return m_duration; }
    bool takeInterruption() const { return read() == interruption; }
    void tell(const std::string& note) const { write('.' + note); }
    void answer(const std::string& path) const { write('+' + path); }
    void refuse(const std::string& cause) const { write('-' + cause); }

private:
    friend class TriggerListener;
    static constexpr std::string_view interruption = "now";

    explicit TriggerCall(Descriptor socket) : m_socket(std::move(socket)) {}
    void write(std::string_view message) const;
    std::string read() const;

    Descriptor m_socket;
    Time m_duration = 0;
};

class TriggerListener {
public:
    TriggerListener();

    /// The next call of the recorder's owner, if one is waiting.
    std::optional<TriggerCall> poll() const;

private:
    Descriptor m_socket;
};

} // namespace warpline
