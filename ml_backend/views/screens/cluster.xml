{% import "common.xml" as common -%}
{% set to = "line1" -%}
<View className="e2l">
  <Style>
{% include "common.css" %}
.e2l-row { display: grid; grid-template-columns: 14px minmax(0, 1fr) max-content; gap: 6px; align-items: start; padding: 2px 4px; border-bottom: 1px solid var(--color-neutral-border); border-left: 4px solid var(--group, transparent); }
.e2l-row:not(:has(input)), .e2l-row .ant-checkbox, .e2l-row sup { display: none; }
.e2l-row .lsf-richtext, .e2l-row .lsf-richtext__container { padding: 0; font-size: 14px; line-height: 22px; }
.e2l-row .lsf-choices { flex-wrap: nowrap; gap: 0; }
.e2l-row .ant-checkbox + span { min-width: 26px; padding: 0 5px; text-align: center; font-size: 12px; line-height: 20px; border: 1px solid var(--color-neutral-border); border-radius: 4px; }
.e2l-row .ant-checkbox-checked + span { color: #fff; background: var(--group); border-color: var(--group); }
.e2l-row:has(.ant-checkbox-checked) { --group: #2e9e5b; }
.e2l-row:has(input[name='Out']:checked) { --group: #d42020; }
.e2l-scrolls { counter-reset: line; }
.e2l-row::before { counter-increment: line; content: counter(line); font-size: 11px; line-height: 22px; opacity: 0.6; }
.e2l-fields [data-testid='textarea-regions'] { display: flex; flex-wrap: wrap; column-gap: 12px; }
.e2l-part { border-left: 3px solid var(--group); padding-left: 8px; margin-bottom: 6px; }
{% for letter, colour in colours.items() -%}
.e2l-row:has(input[name='{{ letter }}']:checked), .e2l-part-{{ letter }} { --group: {{ colour }}; }
.e2l:not(:has(input[name='{{ letter }}']:checked)) .e2l-part-{{ letter }}:not(:has(.lsf-row)) { display: none; }
{% if loop.index > 2 -%}
.e2l:not(:has(input[name='{{ loop.previtem[0] }}']:checked, input[name='{{ letter }}']:checked)) .lsf-choice:has(input[name='{{ letter }}']) { display: none; }
{% endif -%}
{% endfor -%}
{% for slot in slots -%}
.e2l:not(:has(.e2l-candidate-{{ slot }} .lsf-row)) .lsf-choice:has(input[name='→{{ slot }}']) { display: none; }
{% endfor -%}
  </Style>
  {{ common.told("headline", to, "e2l-headline") }}
  <View className="e2l-columns">
    <View className="e2l-column">
      <Header value="$summary" size="5"/>
      <View className="e2l-scrolls">
      {%- for row in range(rows) %}
        <View className="e2l-row"><Text name="line{{ row + 1 }}" value="$lines[{{ row }}]"/><Choices name="group{{ row + 1 }}" toName="line{{ row + 1 }}" value="$groups[{{ row }}]" choice="single" layout="inline"><View/></Choices></View>
      {%- endfor %}
      </View>
      {{ common.told("findings", to, "e2l-findings") }}
      <View className="e2l-fields e2l-small e2l-optional">
        <Header value="Best value of each field" size="5"/>
        {{ common.typed("fields", to, "field: a better value", one=false) }}
      </View>
      <Labels name="label" toName="{% for row in range(rows) %}line{{ row + 1 }}{{ ',' if not loop.last }}{% endfor %}"><Label value="Evidence" background="#2e9e5b" hotkey="e"/></Labels>
    </View>
    <View className="e2l-column">
      {{ common.name(to) | indent(6) }}
      <View className="e2l-scrolls">
      {%- for letter in colours if not letter == "A" %}
      <View className="e2l-part e2l-part-{{ letter }}"><Header value="Name of {{ letter }}" size="5"/>{{ common.typed("name_" ~ letter, to, "Type a name") }}</View>
      {%- endfor %}
      {%- for slot, key in slots.items() %}
      <View className="e2l-candidate e2l-candidate-{{ slot }} e2l-optional">
        {{ common.told("candidate" ~ slot, to) }}
        <Choices name="same{{ slot }}" toName="{{ to }}" choice="single"><Choice value="Same entity" hotkey="{{ key }}"/></Choices>
      </View>
      {%- endfor %}
      <View className="e2l-small">{{ common.typed("same_as", to, "Same entity as another cluster? Type its id", one=false) }}</View>
      </View>
    </View>
  </View>
</View>
