#pragma once

#include "core/import/Database.h"

namespace warpline {

/// What `nsys export --type=sqlite` writes.
bool isNsightExport(const Database& database);
void readNsightExport(Database& database, Import& import);

} // namespace warpline
