#pragma once

// Small, made-up files in other tools' formats.

#include <string>
#include <string_view>

namespace warpline::test {

extern const char* const nvprofSql;
extern const char* const nsightSql;
/// To follow nsightSql.
extern const char* const nsightHostSql;
extern const std::string_view kinetoJson;

/// The bytes of the database that `sql` makes.
std::string databaseFrom(const std::string& sql);
/// The same inside a Visual Profiler session.
std::string sessionFrom(const std::string& sql);
/// What a shell's `pipeline` makes of `bytes`.
std::string filtered(std::string_view bytes, const std::string& pipeline);

} // namespace warpline::test
