<?xml version="1.0"?>
<ruleset name="hitd">
  <description>The checks of `tools/dev lint` that find mistakes. phpcs checks the style.</description>
  <rule ref="rulesets/unusedcode.xml"/>
  <rule ref="rulesets/cleancode.xml/UndefinedVariable"/>
  <rule ref="rulesets/cleancode.xml/DuplicatedArrayKey"/>
  <rule ref="rulesets/cleancode.xml/ErrorControlOperator"/>
  <rule ref="rulesets/design.xml/DevelopmentCodeFragment"/>
  <rule ref="rulesets/design.xml/EmptyCatchBlock"/>
  <rule ref="rulesets/design.xml/EvalExpression"/>
</ruleset>
