#pragma once

#include "capture/CaptureSettings.h"
#include "capture/launcher/Nvml.h"
#include "core/base/Worker.h"
#include "core/journal/JournalWriter.h"
#include "core/model/Sensors.h"

#include <memory>
#include <optional>

namespace warpline {

/// Reads the clocks, power, temperature and throttle reasons of the cards in use through NVML, into a journal of its
/// own. It changes nothing. What a card or a driver does not tell is left out.
class SensorWatch {
public:
    explicit SensorWatch(const CaptureSettings& settings) : m_settings(settings) {}
    SensorWatch(const SensorWatch&) = delete;
    SensorWatch& operator=(const SensorWatch&) = delete;
    ~SensorWatch();

    /// Once for each card.
    void add(const Process& user, const Device& device);
    /// Takes readings on another thread, if they are due.
    void poll();
    /// Returns once all is written.
    void finish();

private:
    struct Card {
        Process user;
        std::uint32_t ordinal = 0;
        Nvml::Card handle = nullptr;
        std::map<Sensor, Event> open; ///< The readings that have not changed since their start.
    };

    void read(bool isLast);
    std::optional<std::uint64_t> valueOf(const Card& card, Sensor sensor) const;
    void write(const Card& card, Sensor sensor, Event reading);

    const CaptureSettings& m_settings;
    Time m_polledAt = 0;
    bool m_hasCards = false;
    // These belong to the other thread.
    std::unique_ptr<Nvml> m_nvml;
    std::vector<Card> m_cards;
    std::optional<JournalWriter> m_journal;
    Worker m_worker{1024};
};

} // namespace warpline
