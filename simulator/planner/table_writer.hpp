#pragma once

#include <map>
#include <span>
#include <utility>

#include "kernels/program.hpp"

namespace ketwarp::detail {

// Adds turns and recipes to a program.
class TableWriter {
 public:
  explicit TableWriter(Program& program) : program_(program) {}

  // Equal variable turns share an index, so that each sine is taken once.
  u32 add_turn(const Turn& turn) {
    const auto next = static_cast<u32>(program_.turns.size());
    if (!turn.is_constant()) {
      const auto [known, is_new] = variable_turns_.try_emplace({turn.slot, turn.factor}, next);
      if (!is_new) return known->second;
    }
    program_.turns.push_back(turn);
    return next;
  }

  // Not yet an entry of the table.
  [[nodiscard]] Recipe recipe(Combination formula, std::span<const Ingredient> ingredients) {
    const auto first = static_cast<u32>(program_.ingredients.size());
    program_.ingredients.insert(program_.ingredients.end(), ingredients.begin(), ingredients.end());
    return {.first = first, .count = static_cast<u32>(ingredients.size()), .formula = formula};
  }
  [[nodiscard]] Recipe recipe(Combination formula, const Turn& turn) {
    const Ingredient only{add_turn(turn)};
    return recipe(formula, std::span(&only, 1));
  }

  // Each returns where its first entry is.
  u32 add_entries(std::span<const Recipe> recipes) {
    const auto first = static_cast<u32>(program_.recipes.size());
    program_.recipes.insert(program_.recipes.end(), recipes.begin(), recipes.end());
    return first;
  }
  u32 add_patterns(Recipe recipe, int bits) {
    const auto first = static_cast<u32>(program_.recipes.size());
    for (u32 pattern = 0; pattern < 1U << bits; ++pattern) {
      recipe.pattern = static_cast<u16>(pattern);
      program_.recipes.push_back(recipe);
    }
    return first;
  }

 private:
  Program& program_;
  std::map<std::pair<int, double>, u32> variable_turns_;
};

}  // namespace ketwarp::detail
