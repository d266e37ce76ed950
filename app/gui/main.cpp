// `warpline` checks what the user typed, and then runs this program in one of three ways:
//
//     warpline-gui [FILE...]
//     warpline-gui -- PROGRAM [ARG...]
//     warpline-gui --plot OUTPUT WIDTH replace|keep FILE...

#include "app/gui/MainWindow.h"
#include "core/import/OpenTrace.h"
#include "core/model/CommandLine.h"
#include "core/model/Error.h"
#include "widgets/OpenedTrace.h"
#include "widgets/Text.h"
#include "widgets/timeline/TimelineImage.h"

#include <QApplication>
#include <QIcon>

#include <iostream>

namespace warpline {
namespace {

using Arguments = std::vector<std::string>;

/// Qt takes options such as -style out of the arguments that it is given, so it gets none of the user's.
class QtArguments {
public:
    explicit QtArguments(Arguments words)
        : m_words(std::move(words)), m_pointers(pointersTo(m_words)), m_count(static_cast<int>(m_words.size()))
    {
    }

    int& count() { return m_count; }
    char** pointers() { return m_pointers.data(); }

private:
    Arguments m_words;
    std::vector<char*> m_pointers;
    int m_count;
};

int plot(const Arguments& files, const std::string& output, int width, Overwrite overwrite)
{
    OutputFile::check(output, overwrite);
    const auto opened = std::make_shared<const OpenedTrace>(openTraces(files));
    for (const std::string& warning : opened->summary.warnings)
        std::cerr << "warpline: " << printable(warning) << '\n';
    if (opened->rows.empty())
        throw Error("the trace has no events to draw");

    // A desktop's theme would connect to its display, and make the picture depend on who draws it.
    QGuiApplication::setDesktopSettingsAware(false);
    qunsetenv("QT_QPA_PLATFORMTHEME");
    QtArguments arguments({"warpline", "-platform", "offscreen"});
    const QGuiApplication application(arguments.count(), arguments.pointers());
    QFont font("sans-serif");
    font.setPixelSize(13);
    Metrics metrics(font, 1);
    metrics.headerWidth = std::min(metrics.headerWidth, width / 2);
    const auto layout = std::make_shared<const RowLayout>(*opened, std::set<std::size_t>(), metrics.laneHeight);
    saveTimelinePng({opened, layout, nullptr, metrics, opened->workView(), {width, 0}}, output, overwrite);
    std::cerr << "warpline: wrote " << printable(output) << '\n';
    return 0;
}

int view(const Arguments& words)
{
    QtArguments arguments({"warpline"});
    const QApplication application(arguments.count(), arguments.pointers());
    QApplication::setWindowIcon(QIcon(":/warpline.png"));

    MainWindow window(Settings::usualPath());
    window.show();
    if (words.size() > 1 && words.front() == "--")
        window.profile({words.begin() + 1, words.end()});
    else if (!words.empty())
        window.open(words);
    return QApplication::exec();
}

} // namespace
} // namespace warpline

int main(int argc, char** argv)
{
    using namespace warpline;
    // Qt remarks on things that are normal over ssh and in batch jobs, such as an unset XDG_RUNTIME_DIR.
    qInstallMessageHandler([](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& message) {
        if (!message.contains("XDG_RUNTIME_DIR"))
            std::cerr << message.toStdString() << '\n';
    });
    try {
        const Arguments words(argv + 1, argv + argc);
        if (words.size() >= 5 && words[0] == "--plot")
            return plot({words.begin() + 4, words.end()}, words[1], std::stoi(words[2]),
                        words[3] == "replace" ? Overwrite::Yes : Overwrite::No);
        return view(words);
    } catch (const std::exception& error) {
        std::cerr << "warpline: " << printable(error.what()) << '\n';
        return 1;
    }
}
