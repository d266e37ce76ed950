#include "core/base/Error.h"
#include "core/base/Escaping.h"
#include "core/export/Conversion.h"
#include "core/export/OperatorExport.h"
#include "core/present/Summary.h"
#include "core/present/reports/Report.h"
#include "core/present/steps/StepTables.h"
#include "core/present/tables/EventTable.h"
#include "core/store/Trace.h"

#include <sqlite3.h>

#include <filesystem>

namespace warpline {
namespace {

class SqliteWriter {
public:
    explicit SqliteWriter(OutputFile& out) : m_name(out.file().path())
    {
        // Nobody else knows the hidden file, so it needs neither locks nor a rollback journal.
        sqlite3* handle = nullptr;
        const int result = ::sqlite3_open_v2(std::filesystem::absolute(out.hiddenPath()).c_str(), &handle,
                                             SQLITE_OPEN_READWRITE, "unix-none");
        m_connection.reset(handle);
        check(result);
        execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    }

    void execute(const std::string& sql)
    {
        check(::sqlite3_exec(m_connection.get(), sql.c_str(), nullptr, nullptr, nullptr));
    }

    void add(const std::string& name, const Table& table)
    {
        std::string columns;
        std::string places;
        for (const Column& column : table.columns) {
            columns.append(columns.empty() ? "" : ", ").append(column.key);
            places += places.empty() ? "?" : ", ?";
        }
        execute("CREATE TABLE " + name + "(" + columns + ")");
        sqlite3_stmt* handle = nullptr;
        check(::sqlite3_prepare_v2(m_connection.get(), ("INSERT INTO " + name + " VALUES (" + places + ")").c_str(), -1,
                                   &handle, nullptr));
        const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> insert(handle, ::sqlite3_finalize);
        table.visitRows([&](const Table::Row& row) {
            for (int position = 0; const Cell& cell : row)
                check(std::visit([&](const auto& value) { return bind(handle, ++position, value); }, cell));
            ::sqlite3_step(handle);
            check(::sqlite3_reset(handle));
            return true;
        });
    }

private:
    static int bind(sqlite3_stmt* to, int position, std::monostate /*unknown*/)
    {
        return ::sqlite3_bind_null(to, position);
    }
    static int bind(sqlite3_stmt* to, int position, double value) { return ::sqlite3_bind_double(to, position, value); }
    static int bind(sqlite3_stmt* to, int position, std::integral auto value)
    {
        return ::sqlite3_bind_int64(to, position, static_cast<sqlite3_int64>(value));
    }
    static int bind(sqlite3_stmt* to, int position, const std::string& text)
    {
        // Python's sqlite3, for one, refuses a whole query over one byte that is not UTF-8.
        const std::string valid = printable(text);
        return ::sqlite3_bind_text64(to, position, valid.data(), valid.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }

    void check(int result) const
    {
        if (result != SQLITE_OK)
            throw Error("cannot write " + m_name + ": " + ::sqlite3_errstr(result));
    }

    std::string m_name;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection{nullptr, ::sqlite3_close};
};

} // namespace

void writeSqlite(const Trace& trace, OutputFile& out, const Progress& progress)
{
    const Summary summary = summarize(trace);
    SqliteWriter writer(out);
    writer.add("summary", summaryTable(summary, trace.catalog().run));
    writer.add("devices", devicesTable(summary));
    writer.add("events", eventTable(trace).reporting(trace.eventCount(), progress));
    writer.add("steps", stepsTable(trace));
    writer.add("operators", operatorCallsTable(trace));
    writer.add("operator_work", operatorWorkTable(trace));
    writer.add("arguments", argumentsTable(trace));
    writer.add("stacks", stacksTable(trace));
    writer.execute("COMMIT");
}

} // namespace warpline
