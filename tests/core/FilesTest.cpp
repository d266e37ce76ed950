// Journals and traces as files: cut short, damaged, from other releases, and written safely.

#include "core/base/OutputFile.h"
#include "core/derive/gaps/GapSpots.h"
#include "core/export/Conversion.h"
#include "core/import/OpenTrace.h"
#include "core/journal/JournalFolder.h"
#include "core/journal/JournalWriter.h"
#include "core/present/Summary.h"
#include "core/present/reports/Report.h"
#include "core/protocol/TraceNames.h"
#include "core/store/TraceReader.h"
#include "core/store/TraceWriter.h"
#include "tests/core/RandomTraces.h"
#include "tests/support/Sandbox.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

namespace warpline::test {
namespace {

using namespace testing;

std::string bytesOf(const Trace& trace)
{
    return trace.file().read(0, trace.file().size());
}

std::string report(const Trace& trace, std::string_view table, Format format)
{
    std::ostringstream out;
    reportNamed(table).write(out, trace, {{.format = format}});
    return out.str();
}

class Files : public Test {
protected:
    TracePointer open(std::string_view bytes)
    {
        std::filesystem::remove(m_folder / "file");
        writeFile(m_folder / "file", bytes);
        return openTrace(m_folder / "file");
    }

    std::string errorOpening(std::string_view bytes)
    {
        return errorFrom([&] { open(bytes); });
    }

    /// An empty trace with one more section.
    std::string traceWith(const Section& section)
    {
        File file = File::createScratch(m_folder.path());
        TraceWriter writer(file);
        writer.setCatalog({});
        writer.addSection(section, "from a later release");
        writer.commit();
        return file.read(0, file.size());
    }

    TempFolder m_folder;
};

void addKernel(JournalWriter& journal, const std::string& symbol, Time start)
{
    const Signature signature{.kind = EventKind::Kernel, .symbol = journal.intern(symbol)};
    journal.add(Event{.start = start,
                      .end = start + 5,
                      .track = journal.intern(Sketch::stream(7)),
                      .signature = journal.intern(signature)});
}

TEST_F(Files, AJournalCutAnywhereGivesItsWholeFramesAndSaysItIsIncomplete)
{
    const std::string path = m_folder / "whole.wlj";
    JournalWriter journal(path);
    journal.add(Process{.pid = 1});
    journal.flush();
    const std::size_t introduced = readFile(path).size();
    std::map<std::size_t, std::uint64_t> kernelsAtSize{{0, 0}};
    for (std::uint64_t kernels = 1; kernels <= 12; ++kernels) {
        addKernel(journal, "k" + std::to_string(kernels % 5), static_cast<Time>(1000 - (kernels * 10)));
        if (kernels % 3 == 0) {
            journal.flush();
            kernelsAtSize[readFile(path).size()] = kernels;
        }
    }
    journal.end();
    journal.flush();

    const std::string whole = readFile(path);
    for (std::size_t size = journalFormat.magic.size(); size <= whole.size(); ++size) {
        const Summary summary = summarize(*open(whole.substr(0, size)));
        ASSERT_EQ(summary.kernels, std::prev(kernelsAtSize.upper_bound(size))->second) << size;
        ASSERT_EQ(summary.warnings.empty(), size == whole.size()) << size;
        if (size >= introduced) {
            ASSERT_EQ(summary.complete, size == whole.size()) << size;
        }
    }
}

TEST_F(Files, AGrowingJournalIsFollowedWithoutLossOrRepetition)
{
    const TempFolder source;
    JournalWriter journal(source / "a.wlj");
    journal.add(Process{.pid = 1});
    for (Time start = 1; start <= 50; ++start) {
        addKernel(journal, "_Z4stepi", start * 10);
        journal.flush();
    }
    const std::string whole = readFile(source / "a.wlj");

    Sketch sketch;
    JournalFolder folder(m_folder.path(), sketch.builder());
    for (std::size_t size = 0; size < whole.size() + 7; size += 7) {
        writeFile(m_folder / "a.wlj", whole.substr(0, size));
        folder.read();
    }
    folder.finish();
    EXPECT_EQ(countByName(*sketch.finish(), EventKind::Kernel), (Counts{{"step(int)", 50}}));
}

TEST_F(Files, NamesStayRightWhenTheJournalWriterForgetsThem)
{
    JournalWriter journal(m_folder / "a.wlj");
    journal.add(Process{.pid = 1});
    constexpr Time count = 40'000;
    for (Time index = 0; index < count; ++index) {
        addKernel(journal, "k" + std::to_string(index), 1 + (index * 10));
        if (index % 1000 == 999)
            journal.flush();
    }
    EXPECT_LT(journal.intern("next"), count);
    const TracePointer trace = openTrace(m_folder.path());
    ASSERT_EQ(trace->eventCount(), static_cast<std::uint64_t>(count));
    for (const Event& event : eventsOf(*trace))
        ASSERT_EQ(trace->nameOf(event), "k" + std::to_string(event.start / 10));
}

TEST_F(Files, ATraceCutAnywhereGivesTheBlocksBeforeTheCutAndSaysSo)
{
    checkProperty([&] {
        const RandomTrace made = RandomTrace::generate();
        const std::string whole = bytesOf(*made.trace);
        const auto size = static_cast<std::size_t>(randomBetween(fileHeaderSize, std::ssize(whole) - 1));
        std::uint64_t kept = 0;
        for (const TraceTrack& track : made.trace->tracks()) {
            for (const TraceLane& lane : track.lanes) {
                for (const Block& block : lane.blocks)
                    kept += !track.track.isView() && block.extent.offset + block.extent.size <= size ? block.count : 0;
            }
        }
        if (kept == 0 && errorOpening(whole.substr(0, size)).find("beyond repair") != std::string::npos)
            return;
        const TracePointer trace = open(whole.substr(0, size));
        RC_ASSERT(trace->eventCount() == kept);
        RC_ASSERT(!summarize(*trace).complete);
    });
}

TEST_F(Files, ADamagedBlockCostsOnlyItsOwnEventsOnceTheTraceIsChecked)
{
    Sketch sketch({.eventsPerBlock = 10});
    for (Time start = 0; start < 1000; start += 10)
        sketch.kernel("k", {start, start + 5});
    const TracePointer whole = sketch.finish();
    std::string bytes = bytesOf(*whole);
    bytes[whole->tracks()[0].lanes[0].blocks[3].extent.offset + 5] = 'x';
    EXPECT_THAT(errorFrom([&] { eventsOf(*open(bytes)); }), HasSubstr("warpline convert"));

    saveTraceAs(*openTrace(m_folder / "file", {}, Checking::First), m_folder / "file", m_folder / "saved.wlt",
                Overwrite::No);
    const TracePointer saved = openTrace(m_folder / "saved.wlt");
    std::vector<Event> expected = eventsOf(*whole);
    expected.erase(expected.begin() + 30, expected.begin() + 40);
    EXPECT_EQ(eventsOf(*saved), expected);
    EXPECT_EQ(saved->catalog().run.originUnixNs, Sketch::origin);
    EXPECT_THAT(summarize(*saved).warnings, ElementsAre(HasSubstr("90 events were recovered")));
}

TEST_F(Files, DamageToTheNamesOrToOneCatalogCostsNoEvent)
{
    Sketch sketch;
    sketchSmallRun(sketch);
    const TracePointer whole = sketch.finish();
    const Directory directory = findLastCommit(whole->file()).directory;
    for (const SectionType type : {SectionType::Strings, SectionType::Catalog}) {
        std::string bytes = bytesOf(*whole);
        bytes[std::ranges::find(directory.sections, type, &Section::type)->extent.offset + 30] ^= 1;
        writeFile(m_folder / "file", bytes);
        EXPECT_EQ(summarize(*openTrace(m_folder / "file", {}, Checking::First)).kernels, 2U);
    }
}

TEST_F(Files, ABlockInAnotherTracksPlaceIsDamage)
{
    Sketch sketch;
    sketch.kernel("k", {0, 10}, 0, Sketch::stream(7));
    sketch.kernel("k", {0, 10}, 0, Sketch::stream(8));
    const TracePointer whole = sketch.finish();
    const Extent first = whole->tracks()[0].lanes[0].blocks[0].extent;
    std::string bytes = bytesOf(*whole);
    bytes.replace(whole->tracks()[1].lanes[0].blocks[0].extent.offset, first.size,
                  bytes.substr(first.offset, first.size));
    EXPECT_THAT(errorFrom([&] { eventsOf(*open(bytes)); }), HasSubstr("contradicts"));
}

TEST_F(Files, AnAdditionThatWasNotCompletedIsIgnored)
{
    Sketch sketch;
    sketchSmallRun(sketch);
    const Summary summary = summarize(*open(bytesOf(*sketch.finish()) + "half a section"));
    EXPECT_THAT(std::tuple(summary.kernels, summary.complete, summary.warnings),
                FieldsAre(2, true, ElementsAre(HasSubstr("last 14 bytes"))));
}

TEST_F(Files, ATinyFileCannotAskForGigabytes)
{
    File file = File::createScratch(m_folder.path());
    TraceWriter writer(file);
    std::string emptyDevices(4'000'000, '\0');
    for (std::size_t at = 0; at < emptyDevices.size(); at += 2)
        emptyDevices[at] = (3 * 2) + 1;
    writer.addSection({.type = SectionType::Catalog, .version = 1}, emptyDevices);
    writer.commit();
    EXPECT_THAT(errorOpening(file.read(0, file.size())), HasSubstr("impossibly long"));
}

TEST_F(Files, AChangedByteIsReportedOrDoesNotMatter)
{
    Sketch sketch;
    sketchSmallRun(sketch);
    const TracePointer trace = sketch.finish();
    const auto everything = [](const Trace& each) {
        return report(each, "trace", Format::Csv) + report(each, "summary", Format::Json);
    };
    const std::string expected = everything(*trace);
    const std::string whole = bytesOf(*trace);
    for (std::size_t offset = 0; offset < whole.size(); ++offset) {
        std::string bytes = whole;
        bytes[offset] = static_cast<char>(bytes[offset] ^ 0x10);
        std::string found;
        const std::string error = errorFrom([&] { found = everything(*open(bytes)); });
        const bool wasRebuilt =
            found.starts_with(report(*trace, "trace", Format::Csv)) &&
            (found.find("was rebuilt") != std::string::npos || found.find("were recovered") != std::string::npos);
        ASSERT_TRUE(found == expected || wasRebuilt || error.starts_with(m_folder / "file")) << offset << ": " << error;
    }
}

TEST_F(Files, EventsThatWereTakenStayAsTheyWereWhileTheBuilderGoesOn)
{
    Sketch sketch({.eventsPerSegment = 2});
    sketch.kernel("first", {0, 10});
    const Trace taken(sketch.builder().takeEvents());
    sketchSmallRun(sketch);
    EXPECT_EQ(sketch.finish()->eventCount(), 9U);
    EXPECT_EQ(countByName(taken, EventKind::Kernel), (Counts{{"first", 1}}));
}

TEST_F(Files, AnUnknownSectionIsSkippedUnlessItIsEssential)
{
    const auto unknown = static_cast<SectionType>(99);
    EXPECT_EQ(errorOpening(traceWith({.type = unknown, .version = 1})), "");
    EXPECT_EQ(errorOpening(traceWith({.type = SectionType::Index, .version = 99})), "");
    EXPECT_THAT(errorOpening(traceWith({.type = unknown, .version = 1, .essential = true})),
                HasSubstr("newer Warpline"));
    EXPECT_THAT(errorOpening(traceWith({.type = SectionType::Segment, .version = 99, .essential = true})),
                HasSubstr("newer Warpline"));
}

TEST_F(Files, AnIndexOfAnotherVersionIsRebuiltWithTheSameIdsAndTheFileIsSavedWhole)
{
    Sketch sketch;
    sketchSmallRun(sketch);
    const TracePointer trace = sketch.finish();
    writeFile(m_folder / "later.wlt", bytesOf(*trace));
    Directory directory = findLastCommit(trace->file()).directory;
    std::ranges::find(directory.sections, SectionType::Index, &Section::type)->version = 99;
    File file = File::openToAppend(m_folder / "later.wlt");
    appendCommit(file, directory);

    const TracePointer rebuilt = openTrace(m_folder / "later.wlt");
    EXPECT_NE(rebuilt->file().path(), m_folder / "later.wlt");
    for (const Report& each : allReports())
        EXPECT_EQ(report(*rebuilt, each.name, Format::Json), report(*trace, each.name, Format::Json));
    saveTraceAs(*rebuilt, m_folder / "later.wlt", m_folder / "copy.wlt", Overwrite::No);
    EXPECT_EQ(readFile(m_folder / "copy.wlt"), readFile(m_folder / "later.wlt"));
}

TEST_F(Files, UnknownFieldsAreSkipped)
{
    const Stream stream{.context = 1, .id = 7, .priority = -3};
    std::string bytes = encodeFields(stream);
    FieldWriter later(bytes);
    later(40, 12345);
    later(41, std::string("text"));
    EXPECT_EQ(decodeFields<Stream>(bytes), stream);
}

TEST_F(Files, WhatIsNoTraceIsNamedWithARemedy)
{
    EXPECT_THAT(errorOpening("hello"), AllOf(HasSubstr("is not a trace"), HasSubstr("warpline record")));
    EXPECT_THAT(errorOpening(""), HasSubstr("is empty"));
    EXPECT_THAT(errorFrom([&] { openTrace(m_folder / "missing"); }), HasSubstr("No such file"));
    EXPECT_THAT(errorFrom([&] { openTrace(m_folder.path()); }), HasSubstr("no journals"));
    std::filesystem::create_directory(m_folder / "run.wlt.parts");
    EXPECT_THAT(errorFrom([&] { openTrace(m_folder / "run.wlt"); }), HasSubstr("run.wlt.parts instead"));
}

TEST_F(Files, ANewerFormatAsksForANewerWarpline)
{
    for (const FileFormat& format : {traceFormat, journalFormat}) {
        std::string header(format.magic);
        putFixed<std::uint64_t>(header, format.version + 1);
        EXPECT_THAT(errorOpening(header), AllOf(HasSubstr("newer Warpline"), HasSubstr("update")));
    }
}

TEST_F(Files, AnOutputAppearsWholeAndReplacesNothingUnasked)
{
    const std::string path = m_folder / "out";
    {
        OutputFile abandoned(path, Overwrite::No);
        abandoned.file().append("half");
    }
    EXPECT_THAT(m_folder.names(), IsEmpty());
    {
        OutputFile overtaken(path, Overwrite::No);
        writeFile(path, "theirs");
        EXPECT_THAT(errorFrom([&] { overtaken.publish(); }), HasSubstr("already exists"));
    }
    OutputFile forced(path, Overwrite::Yes);
    forced.file().append("ours");
    EXPECT_EQ(readFile(path), "theirs");
    forced.publish();
    EXPECT_EQ(readFile(path), "ours");
    EXPECT_THAT(m_folder.names(), ElementsAre("out"));
    EXPECT_THAT(errorFrom([] { OutputFile::check("/dev/null", Overwrite::Yes); }), HasSubstr("a device"));
}

TEST_F(Files, NumberedTracesCountOnFromTheHighestInUse)
{
    EXPECT_EQ(nextNumberedTrace(m_folder.path(), "app"), m_folder / "app-001.wlt");
    for (const char* name : {"app-002.wlt", "app-007.wlt.parts", "app-9.png", "app-two-50.wlt"})
        writeFile(m_folder / name, "");
    EXPECT_EQ(nextNumberedTrace(m_folder.path(), "app"), m_folder / "app-008.wlt");
    for (const char* name : {"app-008-001.wlt", "app-20270102-1030.wlt"})
        writeFile(m_folder / name, "");
    EXPECT_EQ(nextNumberedTrace(m_folder.path(), "app"), m_folder / "app-009.wlt");
    EXPECT_EQ(traceStemFor({"/usr/bin/python3", "-u", "jobs/train.py"}), "train");
    EXPECT_EQ(traceStemFor({"./a.out"}), "a");
}

/// Each line of `found` begins with the same line of `expected`: later releases may add columns at the end.
void expectColumnsKept(const std::string& found, const std::string& expected)
{
    std::istringstream foundLines(found);
    std::istringstream expectedLines(expected);
    ASSERT_EQ(std::ranges::count(found, '\n'), std::ranges::count(expected, '\n'));
    for (std::string ours, theirs; std::getline(foundLines, ours) && std::getline(expectedLines, theirs);)
        ASSERT_THAT(ours + ",", StartsWith(theirs + ","));
}

TEST_F(Files, AnyJournalOfARunOpensThemAll)
{
    EXPECT_EQ(summarize(*openTrace(WARPLINE_FIXTURES "/format-1/killed.wlt.parts/run.wlj")).kernels, 1080U);
}

TEST_F(Files, RecordingsInFormatOneStillReadAsTheyDid)
{
    const std::string folder = WARPLINE_FIXTURES "/format-1/";
    for (const std::string name : {"mixed.wlt", "killed.wlt.parts"}) {
        const TracePointer trace = openTrace(folder + name);
        const std::string stem = folder + name.substr(0, name.find('.'));
        expectColumnsKept(report(*trace, "trace", Format::Csv), readFile(stem + "-trace.csv"));
        expectColumnsKept(report(*trace, "kernels", Format::Csv), readFile(stem + "-kernels.csv"));
    }
}

TEST_F(Files, RecordingsThatWereCutShortKeepWhatWasStillOpen)
{
    const TracePointer killed = openTrace(WARPLINE_FIXTURES "/format-1/withheld.wlt.parts");
    EXPECT_EQ(summarize(*killed).kernels, 1925U);
    EXPECT_EQ(eventsNamed(*killed, "Work may be missing").size(), 1U);
    const TracePointer interrupted = openTrace(WARPLINE_FIXTURES "/format-1/interrupted.wlt");
    EXPECT_EQ(summarize(*interrupted).kernels, 1994U);
    EXPECT_EQ(eventsOf(*interrupted, EventKind::UnfinishedWork).size(), 1U);
}

TEST_F(Files, TheLinksInARunsJournalBelongToItsDevices)
{
    EXPECT_THAT(openTrace(WARPLINE_FIXTURES "/format-1/linked.wlt.parts")->catalog().links,
                ElementsAre(FieldsAre(0, 0, LinkKind::Pcie, "", 5, 16, _)));
}

TEST_F(Files, AnOlderIndexIsRebuiltOrGainsThePasses)
{
    for (const std::string version : {"2", "3", "4"}) {
        const std::string path = WARPLINE_FIXTURES "/index-" + version + "/mixed.wlt";
        const TracePointer trace = openTrace(path);
        EXPECT_EQ(trace->file().path() == path, version != "2");
        for (const std::string table : {"trace", "kernels"})
            expectColumnsKept(report(*trace, table, Format::Csv),
                              readFile(WARPLINE_FIXTURES "/format-1/mixed-" + table + ".csv"));
        EXPECT_THAT(gapSpotsOf(*trace), Not(IsEmpty()));
    }
}

} // namespace
} // namespace warpline::test
