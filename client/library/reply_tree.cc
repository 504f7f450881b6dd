#include "client/library/reply_tree.h"

#include <hiredis.h>

#include <algorithm>
#include <memory_resource>
#include <new>

namespace hitd::wire {
namespace {

struct Root : redisReply {
  std::pmr::monotonic_buffer_resource arena;
};

using Arena = std::pmr::polymorphic_allocator<>;

// Makes the task's node, and has `fill` complete it. Null tells hiredis that memory ran out.
template <typename Fill>
void* AddNode(const redisReadTask* task, Fill fill) try {
  if (task->parent == nullptr) {
    auto root = std::make_unique<Root>();
    root->type = task->type;
    fill(*root, Arena(&root->arena));
    return static_cast<redisReply*>(root.release());
  }
  const redisReadTask* top = task->parent;
  while (top->parent != nullptr) top = top->parent;
  Arena arena(&static_cast<Root*>(static_cast<redisReply*>(top->obj))->arena);
  auto* node = arena.new_object<redisReply>();
  node->type = task->type;
  fill(*node, arena);
  return static_cast<redisReply*>(task->parent->obj)->element[task->idx] = node;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void* AddString(const redisReadTask* task, char* bytes, size_t size) {
  return AddNode(task, [&](redisReply& node, Arena arena) {
    node.str = arena.allocate_object<char>(size);
    node.len = size;
    std::copy_n(bytes, size, node.str);
  });
}

// `Count` differs between releases of hiredis.
template <typename Count>
void* AddArray(const redisReadTask* task, Count count) {
  return AddNode(task, [count](redisReply& node, Arena arena) {
    node.element = arena.allocate_object<redisReply*>(count);
    node.elements = count;
  });
}

void* AddInteger(const redisReadTask* task, long long value) {
  return AddNode(task, [value](redisReply& node, Arena /*arena*/) { node.integer = value; });
}

template <typename... Ignored>
void* AddNil(const redisReadTask* task, Ignored... /*ignored*/) {
  return AddNode(task, [](redisReply& node, Arena /*arena*/) { node.type = REDIS_REPLY_NIL; });
}

void FreeRoot(void* reply) { FreeReply()(static_cast<redisReply*>(reply)); }

}  // namespace

void FreeReply::operator()(redisReply* reply) const { delete static_cast<Root*>(reply); }

redisReader* CreateReplyReader() {
  static redisReplyObjectFunctions functions = [] {
    redisReplyObjectFunctions each{};
    each.createString = AddString;
    each.createArray = AddArray;
    each.createInteger = AddInteger;
    each.createNil = AddNil;
#if HIREDIS_MAJOR >= 1
    // These are RESP3's, which this client never asks for.
    each.createDouble = AddNil;
    each.createBool = AddNil;
#endif
    each.freeObject = FreeRoot;
    return each;
  }();
  return redisReaderCreateWithFunctions(&functions);
}

}  // namespace hitd::wire
