#include "core/export/OperatorExport.h"

#include "core/present/operators/OperatorWords.h"
#include "core/query/Queries.h"

#include <set>

namespace warpline {
namespace {

Cell idOrNull(std::uint64_t id)
{
    return id == 0 ? Cell() : Cell(id);
}

Cell textOrNull(std::string_view text)
{
    return text.empty() ? Cell() : Cell(std::string(text));
}

/// What the signatures of operators have in one member.
std::set<std::uint32_t> idsOfOperators(const Trace& trace, const auto& idOf)
{
    std::set<std::uint32_t> ids;
    for (const Total& total : trace.totals(EventKind::Operator))
        ids.insert(idOf(trace.signature(total.signature)));
    ids.erase(0);
    return ids;
}

} // namespace

Table operatorCallsTable(const Trace& trace)
{
    const auto visit = [&trace](const Table::Visitor& visitor) {
        OperatorSites sites(trace);
        const auto onEnded = [&](const OperatorCall& call) {
            const OperatorWords words = wordsOfOperator(trace, sites, call.event.signature, call.stack);
            visitor({call.id, idOrNull(call.parent ? call.parent->id : 0),
                     idOrNull(call.forward ? call.forward->id : 0), words.name, textOrNull(keyOf(call.pass)),
                     textOrNull(words.module), textOrNull(words.line), idOrNull(call.stack),
                     idOrNull(trace.signature(call.event.signature).arguments)});
        };
        if (hasOperators(trace))
            OperatorTracker(trace, TimeRange::all(), onEnded).finish();
    };
    return {{{"id"},
             {"parent_id"},
             {"forward_id"},
             {"name"},
             {"pass"},
             {"module"},
             {"call_site"},
             {"stack_id"},
             {"arguments_id"}},
            visit};
}

Table operatorWorkTable(const Trace& trace)
{
    const auto visit = [&trace](const Table::Visitor& visitor) {
        if (!hasOperators(trace))
            return;
        OperatorTracker tracker(trace, TimeRange::all());
        forEachLaunched(trace, TimeRange::all(), tracker,
                        [&](const Event& work, const OperatorCall* launcher, const Event* /*call*/) {
                            if (launcher)
                                visitor({idOf(trace, work), launcher->id});
                        });
    };
    return {{{"event_id"}, {"operator_id"}}, visit};
}

Table argumentsTable(const Trace& trace)
{
    std::vector<Table::Row> rows;
    for (const ArgumentsId id : idsOfOperators(trace, [](const Signature& each) { return each.arguments; })) {
        for (const Argument& argument : trace.arguments(id))
            rows.push_back({std::uint64_t{id}, argument.key, textOf(argument)});
    }
    return Table::of({{"id"}, {"name"}, {"value"}}, std::move(rows));
}

Table stacksTable(const Trace& trace)
{
    std::vector<Table::Row> rows;
    // A caller is an earlier entry, so each is listed once.
    for (std::set<StackId> left = idsOfOperators(trace, [](const Signature& each) { return each.stack.id; });
         !left.empty();) {
        const StackId id = left.extract(std::prev(left.end())).value();
        const StackId caller = trace.stackEntry(id).caller;
        const StackFrame frame = innermostOf(trace, id);
        rows.push_back(
            {std::uint64_t{id}, idOrNull(caller), frame.function, textOrNull(frame.file), idOrNull(frame.line)});
        if (caller != 0)
            left.insert(caller);
    }
    std::ranges::reverse(rows);
    return Table::of({{"id"}, {"caller_id"}, {"function"}, {"file"}, {"line"}}, std::move(rows));
}

} // namespace warpline
