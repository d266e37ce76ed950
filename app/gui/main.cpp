// `warpline` checks what the user typed, and then runs this program in one of three ways:
//
//     warpline-gui [FILE...]
//     warpline-gui -- PROGRAM [ARG...]
//     warpline-gui --plot WORD...

#include "app/gui/MainWindow.h"
#include "app/gui/Plot.h"
#include "core/export/Escaping.h"
#include "core/model/CommandLine.h"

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

int plotOffscreen(const Arguments& words)
{
    // A desktop's theme would connect to its display, and make the picture depend on who draws it.
    QApplication::setDesktopSettingsAware(false);
    qunsetenv("QT_QPA_PLATFORMTHEME");
    QtArguments arguments({"warpline", "-platform", "offscreen"});
    const QApplication application(arguments.count(), arguments.pointers());
    plot(words);
    return 0;
}

int view(const Arguments& words)
{
    QtArguments arguments({"warpline"});
    const QApplication application(arguments.count(), arguments.pointers());
    QApplication::setStyle("Fusion"); // It takes any palette, which the two themes need.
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
        if (!words.empty() && words[0] == "--plot")
            return plotOffscreen({words.begin() + 1, words.end()});
        return view(words);
    } catch (const std::exception& error) {
        std::cerr << "warpline: " << printable(error.what()) << '\n';
        return 1;
    }
}
