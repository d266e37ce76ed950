#pragma once

#include "capture/LibraryCall.h"

#include <array>
#include <optional>
#include <string>

namespace warpline {

/// The driver's management library, started for as long as this lives. Without it, every call fails.
class Nvml {
public:
    using Card = void*;

    Nvml()
    {
        if (call("nvmlInit_v2") != 0)
            m_library = nullptr;
    }
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml() { call("nvmlShutdown"); }

    /// Returns its status, which is 0 for success.
    int call(const char* name, auto... arguments) const
    {
        return m_library ? callIn(m_library, name, arguments...) : -1;
    }

    /// For a MIG instance, the card that it is a part of.
    std::optional<Card> cardOf(const std::string& uuid) const
    {
        Card card = nullptr;
        if (call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &card) != 0)
            return std::nullopt;
        if (uuid.starts_with("MIG"))
            call("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", card, &card);
        return card;
    }

    /// Empty if it cannot be told.
    std::string driverVersion() const
    {
        std::array<char, 96> version{};
        call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size() - 1));
        return version.data();
    }

private:
    void* m_library = ::dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
};

} // namespace warpline
