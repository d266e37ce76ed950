#pragma once

#include "core/model/Track.h"

#include <array>
#include <random>
#include <string>
#include <utility>

namespace warpline::test {

/// Makes up a run of any length: 8 threads launch 500 kernels, in random order and with jittered times, on 8 streams.
/// One launch in 64 is a copy, and each thread has a range around every 100 of its launches.
class GeneratedRun {
public:
    /// `names` is a Dictionary or a JournalWriter.
    void addEvents(auto& names, std::uint64_t events, const auto& add)
    {
        const auto signatureOf = [&](EventKind kind, const std::string& name) {
            return names.intern(
                Signature{.kind = kind, .name = names.intern(name), .subtype = kind == EventKind::Copy ? 1U : 0U});
        };
        const SignatureId launch = signatureOf(EventKind::RuntimeCall, "cudaLaunchKernel");
        const SignatureId copy = signatureOf(EventKind::Copy, "Memcpy HtoD");
        const SignatureId step = signatureOf(EventKind::Range, "step");
        std::array<SignatureId, 500> kernels{};
        for (int number = 0; SignatureId & kernel : kernels)
            kernel = signatureOf(EventKind::Kernel, "kernel" + std::to_string(number++));
        for (std::uint32_t number = 1; Thread & thread : m_threads) {
            thread.calls = names.intern(Track{.kind = TrackKind::RuntimeApi, .thread = number});
            thread.ranges = names.intern(Track{.kind = TrackKind::Nvtx, .thread = number});
            thread.stream = names.intern(Track{.kind = TrackKind::Stream, .context = 1, .stream = number++});
        }
        const auto jitter = [&](std::uint32_t base) { return Time{base + (random() % base)}; };
        for (std::uint64_t added = 0; added < events; added += 2) {
            Thread& thread = m_threads[++m_correlation % m_threads.size()];
            const Time start = thread.now + jitter(5000);
            const bool isCopy = random() % 64 == 0;
            add(Event{thread.now, thread.now + jitter(3000), thread.calls, launch, m_correlation});
            add(Event{start, start + jitter(4000), thread.stream, isCopy ? copy : kernels[random() % kernels.size()],
                      m_correlation, isCopy ? 65536U : 0U});
            thread.now += jitter(15000);
            if (++thread.launches % 100 == 0) {
                add(Event{std::exchange(thread.stepStart, thread.now), thread.now - 1000, thread.ranges, step});
                ++added;
            }
        }
    }

    static constexpr Time origin = 1'700'000'000 * second;

private:
    struct Thread {
        TrackId calls = 0;
        TrackId ranges = 0;
        TrackId stream = 0;
        Time now = origin;
        Time stepStart = origin;
        std::uint64_t launches = 0;
    };

    /// Quick, since benchmarks time it along with the builder.
    std::uint32_t random() { return static_cast<std::uint32_t>(m_random() >> 32); }

    std::array<Thread, 8> m_threads{};
    std::uint64_t m_correlation = 0;
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0> m_random;
};

} // namespace warpline::test
