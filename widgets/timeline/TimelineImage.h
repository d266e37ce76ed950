#pragma once

#include "core/store/OutputFile.h"
#include "widgets/timeline/Scene.h"

namespace warpline {

/// Writes `scene` as a PNG that is as tall as its rows need, whatever its own height. If they need more than a picture
/// can have, a last line says how many are left out. Safe off the GUI thread.
void saveTimelinePng(Scene scene, const std::string& path, Overwrite overwrite);

} // namespace warpline
