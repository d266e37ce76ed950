#include "core/derive/Projection.h"

namespace warpline {

Projection::Projection(const PassContext& context, Projected what)
    : m_context(context),
      m_what(what),
      m_mostWaiting(std::clamp<std::size_t>((1U << 19) / std::max<std::size_t>(context.trace.gpus().size(), 1),
                                            1U << 11, 1U << 17)),
      m_streams(context.trace.catalog().tracks.size())
{
}

void Projection::add(const Event& work, std::span<const Launcher> launchers)
{
    Stream& stream = m_streams[work.track];
    if (launchers.empty()) {
        stream.open.clear();
        return;
    }
    if (!stream.view) {
        const Track& own = m_context.trace.trackOf(work);
        const Track track{.kind = TrackKind::Projection,
                          .process = own.process,
                          .device = own.device,
                          .context = own.context,
                          .subtype = static_cast<std::uint32_t>(m_what)};
        stream.view = &m_views[track];
        stream.view->sink = stream.view->sink ? stream.view->sink : m_context.out.addView(track);
        stream.view->streams.push_back(work.track);
    }
    std::vector<Event>& bars = stream.view->bars;
    const TimeRange range{work.start - m_context.shift, work.end - m_context.shift};
    // Bars are stored in order of start, so the inner ones wait for the outermost. That is cut after so many.
    if (bars.size() >= m_mostWaiting && range.start > bars.back().start)
        store(*stream.view);
    std::size_t depth = 0;
    for (const Launcher& launcher : launchers) {
        if (depth == stream.open.size() || stream.open[depth].first != launcher) {
            stream.open.resize(depth);
            stream.open.emplace_back(launcher, bars.size());
            bars.push_back({range.start, range.end, work.track, launcher.signature, depth});
        }
        Event& bar = bars[stream.open[depth++].second];
        bar.end = std::max(bar.end, range.end);
        bar.amount += static_cast<std::uint64_t>(work.duration());
        ++bar.detail;
    }
    stream.open.resize(depth);
}

void Projection::store(View& view)
{
    std::ranges::sort(view.bars, comesBefore);
    std::ranges::for_each(view.bars, std::ref(view.sink));
    view.bars.clear();
    for (const TrackId stream : view.streams)
        m_streams[stream].open.clear();
}

void Projection::finish()
{
    for (auto& [track, view] : m_views)
        store(view);
}

} // namespace warpline
