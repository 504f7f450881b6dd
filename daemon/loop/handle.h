#pragma once

#include <stdexcept>
#include <string>

#include <uv.h>

namespace hitd::daemon {

// Owns a libuv handle whose `data` is `owner`. No callback comes once it is destroyed, which may
// happen inside its own callback.
template <typename T>
class Handle {
 public:
  template <typename Init, typename... Arguments>
  Handle(uv_loop_t* loop, void* owner, Init init, Arguments... arguments) : handle_(new T) {
    if (const int error = init(loop, handle_, arguments...); error != 0) {
      delete handle_;
      throw std::runtime_error(std::string("cannot watch for events: ") + uv_strerror(error));
    }
    handle_->data = owner;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    uv_close(reinterpret_cast<uv_handle_t*>(handle_),
             [](uv_handle_t* closed) { delete reinterpret_cast<T*>(closed); });
  }

  T* get() const { return handle_; }

 private:
  T* handle_;
};

// A libuv callback that calls `Method` on the handle's owner.
template <typename Owner, auto Method, typename T, typename... Arguments>
void Forward(T* handle, Arguments... /*unused*/) {
  (static_cast<Owner*>(handle->data)->*Method)();
}

// Must outlive its handles.
class Loop {
 public:
  Loop() {
    if (const int error = uv_loop_init(&loop_); error != 0) {
      throw std::runtime_error(std::string("cannot start the event loop: ") + uv_strerror(error));
    }
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() {
    uv_run(&loop_, UV_RUN_DEFAULT);  // Frees the closed handles.
    uv_loop_close(&loop_);
  }

  uv_loop_t* get() { return &loop_; }

 private:
  uv_loop_t loop_{};
};

}  // namespace hitd::daemon
