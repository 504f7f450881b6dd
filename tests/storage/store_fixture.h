#pragma once

#include <memory>
#include <utility>

#include <gtest/gtest.h>

#include "storage/store.h"
#include "tests/storage/scratch_store.h"

namespace hitd {

// A real store in a scratch folder, whose clock and jobs the test drives.
class StoreFixture : public testing::Test {
 protected:
  void Open() {
    store_.reset();
    store_ = Store::Open(scratch_.folder, options_, executor_, clock_).value();
    Settle();
  }

  // Returns when the store wants its next turn.
  Instant Settle() {
    while (true) {
      const Instant due = store_->EndTurn();
      if (!executor_.RunOne() && due > clock_.Now()) return due;
    }
  }

  Keyspace& Prepare(const Key& key) {
    if (!store_->keyspace().IsResident(key)) {
      LoadList keys;
      keys.Add(key);
      bool loaded = false;
      store_->Load(std::move(keys), [&](const absl::Status& status) { loaded = status.ok(); });
      store_->EndTurn();
      while (!loaded && executor_.RunOne()) {
      }
    }
    store_->keyspace().set_now_ms(clock_.UnixMs());
    return store_->keyspace();
  }

  // Makes the key resident and a small write to it admitted.
  void Admit(const Key& key) {
    while (true) {
      Prepare(key);
      const Store::Admission admission = store_->AdmitWrite(200 + key.name.size());
      if (admission == Store::Admission::kAdmitted) return;
      ASSERT_EQ(admission, Store::Admission::kWait);
      Settle();
    }
  }

  void Compact() {
    store_->Compact([](const absl::Status& status) { EXPECT_TRUE(status.ok()) << status; });
    Settle();
  }

  ScratchFolder scratch_;
  ManualClock clock_;
  ManualExecutor executor_;
  StoreOptions options_;
  std::unique_ptr<Store> store_;
};

}  // namespace hitd
