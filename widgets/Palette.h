#pragma once

// The colours of bars. They depend on names and numbers, never on order, so a program looks the same in every run.

#include "core/model/Gap.h"
#include "core/model/HostSample.h"
#include "core/model/Track.h"

#include <QRgb>

#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace warpline::palette {

/// The time in which a GPU works, beside the causes of its idle time.
constexpr QRgb busy = 0xFF4E9A6F;

/// For kernels, streams and processes. With the two colours of copies, they can be told apart with any of the three
/// kinds of colour blindness.
std::span<const QRgb> distinctColors();

QRgb colorOf(const Signature& signature, std::string_view name);
QRgb colorOf(GapCause cause);
QRgb colorOf(Sampled quantity);
QRgb colorOf(ThreadState state);
/// Warm for the user's own code, and grey for libraries.
QRgb colorOfFunction(std::string_view name, bool isOwn);
using KernelColors = std::map<std::string_view, QRgb>;
/// Colours for the first kernels of a list, as many as can each have their own. Where two names give one colour, the
/// later in the alphabet takes the next, so the same kernels always get the same colours.
KernelColors colorsApart(std::vector<std::string_view> costliestFirst);
/// For the stream or process with that number.
QRgb colorOfNumber(std::uint64_t number);
/// What the colour of a call stands for: "Launch calls".
std::string_view groupOfCall(const Signature& call, std::string_view name);

/// Near black or white, whichever reads better on `fill`.
QRgb textOn(QRgb fill);

} // namespace warpline::palette
