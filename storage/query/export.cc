#include "storage/query/export.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "storage/query/history_cursor.h"
#include "storage/query/key_cursor.h"
#include "storage/status_macros.h"

namespace hitd {

// The cursors of one page.
class Export::Page {
 public:
  Page(const Export& source, const std::string& first_name, BucketCalendar calendar)
      : source_(source),
        calendar_(std::move(calendar)),
        known_from_(view_.KnownFrom(calendar_, source.now_ms_)),
        keys_(view_, first_name) {
    Minute oldest = kFirstMinute;
    if (source.content_ == Content::kChanges) {
      std::vector<Run> runs = view_.state().history.runs;
      std::erase_if(runs, [&](const Run& run) {
        return run.tier != Run::kFeed || run.version <= source.since_;
      });
      feed_.emplace(view_.reader(), runs, std::max(view_.range().prefix, first_name));
      oldest = runs.empty() ? kLastMinute : std::ranges::min(runs, {}, &Run::first).first;
    }
    if (source.content_ == Content::kValues) return;
    const auto is_wanted = [&](const Run& run) {
      const Unit unit = run.tier == Run::kFresh ? kDays : static_cast<Unit>(run.tier);
      return oldest != kLastMinute && run.last >= known_from_[unit] &&
             (oldest == kFirstMinute || run.last >= calendar_.At(unit, oldest).from);
    };
    histories_.emplace(view_, is_wanted, first_name);
  }

  // Returns the name to go on from, if any.
  absl::StatusOr<std::optional<std::string>> Read(Visit visit) {
    bool has_room = true;
    while (FindName() && has_room) {
      row_.name = name_;
      if (feed_) TakeFeed();
      TakeHistory();
      const bool has_key = !keys_.done() && keys_.name() == name_;
      row_.value = has_key ? Exported(keys_.value()) : Value{};
      if (feed_ || row_.value.exists() || !std::ranges::all_of(row_.history, &Series::empty)) {
        has_room = visit(row_);
      }
      if (has_key) keys_.Next();
    }
    HITD_RETURN_IF_ERROR(keys_.status());
    if (histories_) HITD_RETURN_IF_ERROR(histories_->status());
    if (feed_) HITD_RETURN_IF_ERROR(feed_->status());
    return FindName() ? std::optional(name_) : std::nullopt;
  }

 private:
  bool has_history() const { return histories_ && !histories_->done(); }

  bool FindName() {
    if (feed_) {
      if (feed_->done() || !view_.range().Holds(feed_->name())) return false;
      name_ = feed_->name();
    } else if (has_history() && (keys_.done() || histories_->name() < keys_.name())) {
      name_ = histories_->name();
    } else {
      if (keys_.done()) return false;
      name_ = keys_.name();
    }
    return true;
  }

  Value Exported(const Value& value) const {
    const bool takes_bytes = source_.content_ <= Content::kValuesAndHistory;
    const bool is_taken =
        value.kind == Kind::kCounter || (value.kind == Kind::kBytes && takes_bytes);
    return is_taken && !value.IsExpiredAt(source_.now_ms_) ? value : Value{};
  }

  void TakeFeed() {
    changed_.clear();
    feed_->Take(name_, [&](const Run&, const Bucket& bucket) { changed_.push_back(bucket); });
    Combine(changed_);
    row_.is_whole = !changed_.empty() && changed_.front().start == kFirstMinute;
    keys_.SkipTo(name_);
    histories_->SkipTo(name_);
  }

  void TakeHistory() {
    if (!histories_) return;
    if (has_history() && histories_->name() == name_) {
      histories_->TakeAll(calendar_, row_.history);
    } else {
      std::ranges::for_each(row_.history, &Series::clear);
    }
    for (const Unit unit : kUnits) {
      Series& series = row_.history[unit];
      if (!row_.is_whole) KeepChanged(unit, series);
      std::erase_if(series, [&](const Bucket& each) { return each.start < known_from_[unit]; });
    }
  }

  void KeepChanged(Unit unit, Series& series) {
    kept_.clear();
    calendar_.AddTo(kept_, unit, changed_);
    for (Bucket& bucket : kept_) {
      const auto found = std::ranges::lower_bound(series, bucket.start, {}, &Bucket::start);
      if (found != series.end() && found->start == bucket.start) bucket = *found;
    }
    series.swap(kept_);
  }

  const Export& source_;
  const View& view_ = *source_.view_;
  BucketCalendar calendar_;
  PerUnit<Minute> known_from_;
  KeyCursor keys_;
  std::optional<HistoryCursor> histories_;
  std::optional<RunMerge> feed_;

  std::string name_;
  ExportedRow row_;
  Series changed_;  // The minutes that the feed names, with counts of 0.
  Series kept_;
};

Export::Export(View view, Content content, int64_t now_ms, uint64_t since,
               std::shared_ptr<const void> ticket)
    : content_(content),
      state_(view.state()),
      view_(std::move(view)),
      now_ms_(now_ms),
      since_(since),
      ticket_(std::move(ticket)) {
  view_->Pause();
}

absl::Status Export::ReadPage(Visit visit) {
  if (!view_) return absl::OkStatus();
  HITD_ASSIGN_OR_RETURN(BucketCalendar calendar, BucketCalendar::For(view_->rules().eras));
  HITD_RETURN_IF_ERROR(view_->Resume());
  const auto next_name = Page(*this, next_name_, std::move(calendar)).Read(visit);
  view_->Pause();
  HITD_RETURN_IF_ERROR(next_name.status());
  next_name_ = next_name->value_or("");
  if (*next_name) return absl::OkStatus();
  view_.reset();
  ticket_.reset();
  return absl::OkStatus();
}

}  // namespace hitd
