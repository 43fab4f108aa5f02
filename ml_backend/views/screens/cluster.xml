{% import "common.xml" as common -%}
{% set to = "line1" -%}
<View className="e2l">
  <Style>
{% include "common.css" %}
{% include "cluster.css" %}
  </Style>
  <View className="e2l-columns">
    <View className="e2l-column">
      {{ common.note("$summary", "e2l-summary") }}
      {{ common.told("findings", to, "e2l-findings") }}
      {{ common.note("$columns", "e2l-fields-named") }}
      <View className="e2l-scrolls">
      {%- for row in range(rows) %}
        <View className="e2l-row">
          <Text name="line{{ row + 1 }}" value="$lines[{{ row }}]"/>
          {#- A Choices without any child crashes Submit. #}
          <Choices name="group{{ row + 1 }}" toName="line{{ row + 1 }}" value="$groups[{{ row }}]" choice="single" layout="inline"><View/></Choices>
          {#- The editor draws only with the Labels of that one Text. The key arms them all, and
              as a capital it is repeated without a slow warning. #}
          <Labels name="label{{ row + 1 }}" toName="line{{ row + 1 }}"><Label value="Evidence" background="#2e9e5b" hotkey="E"/></Labels>
        </View>
      {%- endfor %}
      </View>
      <View className="e2l-legend">
        {{ common.note("Same letter: same entity.", "e2l-legend-groups") }}
        {{ common.note("Out: belongs with none of them.", "e2l-legend-groups") }}
        {{ common.note("→1: move the line to that cluster.", "e2l-legend-move") }}
      </View>
      <View className="e2l-fields e2l-small e2l-optional">
        <Header value="The best value of each field" size="5"/>
        {{ common.typed("fields", to, "field: a better value", "e2l-several") }}
      </View>
      <View className="e2l-evidence">
        {{ common.note("Evidence", "e2l-sample") }}
        <Header value="These words tell the entity. To add some, press e and drag over them." size="5"/>
      </View>
    </View>
    <View className="e2l-column">
      {{ common.name(to) | indent(6) }}
      <View className="e2l-scrolls e2l-others">
      {%- for letter in colours if letter != "A" %}
        <View className="e2l-part e2l-part-{{ letter }}">{{ common.note(letter, "e2l-letter") }}{{ common.typed("name_" ~ letter, to, "Type a name for " ~ letter) }}</View>
      {%- endfor %}
      {%- for slot, key in slots.items() %}
        <View className="e2l-candidate e2l-candidate-{{ slot }} e2l-optional">
          {{ common.told("candidate" ~ slot, to) }}
          <Choices name="same{{ slot }}" toName="{{ to }}" choice="single"><Choice value="Same entity" hotkey="{{ key }}"/></Choices>
        </View>
      {%- endfor %}
        <View className="e2l-same-as e2l-small">{{ common.typed("same_as", to, "Same entity as a cluster not shown? Type its id", "e2l-several") }}</View>
      </View>
    </View>
  </View>
  {#- Last, because a counter knows only the lines before it. The style sheet moves it to the top. #}
  {{ common.headline(to, {
    "keep": "keep one entity",
    "split": "split them by letter",
    "out": "take out",
    "move": "move",
    "1": "join →1",
    "2": "join →2",
    "3": "join →3",
    "typed": "join the typed cluster",
    "name": "confirm the name",
    "names": "confirm the names",
  }) | indent(2) }}
</View>
