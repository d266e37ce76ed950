#pragma once

#include "core/present/host/HostTables.h"
#include "widgets/tables/TableTab.h"

#include <mutex>

class QComboBox;

namespace warpline {

/// What the host's threads did in the scope, as a flame graph or a table.
class HostTab : public TableTab {
    Q_OBJECT

public:
    explicit HostTab(ViewState& state);

    Write csvWriter() const override;
    Write foldedWriter() const;
    void showNextWay() override;

Q_SIGNALS:
    void foldedWanted();

protected:
    Make maker() const override;
    QString whenEmpty() const override;

private:
    enum class Way { Flames, InvertedFlames, Lines, TopDown, BottomUp };

    /// What takes long to work out, kept while the scope stays. Any thread may ask.
    class Profile {
    public:
        explicit Profile(std::shared_ptr<const OpenedTrace> scope) : opened(std::move(scope)) {}

        const std::vector<HostTime>& times(const Progress& progress);
        std::shared_ptr<const CallTree> tree(const HostView& view, const Progress& progress);
        HostTable table(Way way, const HostView& view, bool isForPeople, const Progress& progress);

        const std::shared_ptr<const OpenedTrace> opened;

    private:
        std::recursive_mutex m_mutex;
        std::optional<std::vector<HostTime>> m_times;
        std::shared_ptr<const CallTree> m_tree;
    };

    Way way() const;
    HostView view() const;
    void startAnew();
    void choose(std::size_t row);

    QComboBox* m_way;
    QComboBox* m_time;
    QAction* m_allFrames;
    std::shared_ptr<Profile> m_profile; ///< Null without host samples.
    std::size_t m_focus = 0;
};

} // namespace warpline
