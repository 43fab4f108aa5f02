{% import "common.xml" as common -%}
{% set to = "text" -%}
<View className="e2l">
  <Style>
{% include "common.css" %}
{% include "record.css" %}
  </Style>
  {{ common.headline(to, {
    "alone": "leave it on its own",
    "keep": "confirm its cluster",
    "split": "split its cluster",
    "out": "take it out of its cluster",
    "move": "move it to the other cluster",
    "1": "join →1",
    "2": "join →2",
    "3": "join →3",
    "name": "confirm the name",
  }) | indent(2) }}
  <View className="e2l-columns">
    <View className="e2l-column">
      <View className="e2l-record"><Text name="text" value="$text"/></View>
      <View className="e2l-evidence">
        <Labels name="label" toName="text"><Label value="Evidence" background="#2e9e5b" hotkey="e"/></Labels>
        <Header value="These words tell the entity. To add some, press e and drag over them." size="5"/>
      </View>
      {{ common.told("findings", to, "e2l-findings") }}
      <View className="e2l-split e2l-findings e2l-optional">
        {{ common.told("split", to) }}
        <Choices name="whole" toName="text" choice="single"><Choice value="No, it is one entity" hotkey="m"/></Choices>
      </View>
      <View className="e2l-flags">
        <Choices name="flags" toName="text" choice="multiple">
          <Choice value="Take this record out of its cluster" alias="Wrong record" hotkey="w"/>
        </Choices>
      </View>
      {{ common.told("mates", to, "e2l-candidate e2l-scrolls") }}
      <View className="e2l-cluster e2l-small">
        <Header value="Cluster" size="5"/>
        {{ common.typed("cluster", to, "To move the record, type another id") }}
      </View>
    </View>
    <View className="e2l-column">
      {{ common.name(to) | indent(6) }}
      <View className="e2l-scrolls e2l-others">
      {%- for slot, key in slots.items() %}
        <View className="e2l-candidate e2l-candidate-{{ slot }} e2l-optional">
          {{ common.told("candidate" ~ slot, to) }}
          <Choices name="same{{ slot }}" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="{{ key }}"/>
            <Choice value="Move only this record" alias="Only this record" hotkey="shift+{{ key }}"/>
          </Choices>
        </View>
      {%- endfor %}
      </View>
    </View>
  </View>
</View>
