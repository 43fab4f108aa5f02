{% import "common.xml" as common -%}
{% set to = "text" -%}
<View className="e2l">
  <Style>
{% include "common.css" -%}
.e2l-record { flex: none; max-height: 40vh; overflow-y: auto; }
.e2l-record .lsf-richtext, .e2l-record .lsf-richtext__container { padding: 0; font-size: 17px; }
  </Style>
  {{ common.told("headline", to, "e2l-headline") }}
  <View className="e2l-columns">
    <View className="e2l-column">
      <View className="e2l-record"><Text name="text" value="$text"/></View>
      <Labels name="label" toName="text"><Label value="Evidence" background="#2e9e5b" hotkey="e"/></Labels>
      {{ common.told("findings", to, "e2l-findings") }}
      <Choices name="flags" toName="text" choice="multiple">
        <Choice value="This record does not belong to its cluster" alias="Wrong record" hotkey="w"/>
      </Choices>
      <View className="e2l-findings e2l-optional">
        {{ common.told("split", to) }}
        <Choices name="whole" toName="text" choice="single"><Choice value="No, it is one entity" hotkey="m"/></Choices>
      </View>
      {{ common.told("mates", to, "e2l-candidate e2l-scrolls") }}
      <View className="e2l-small">
        <Header value="Cluster (type another id to move the record)" size="5"/>
        {{ common.typed("cluster", to, "Cluster id") }}
      </View>
    </View>
    <View className="e2l-column">
      {{ common.name(to) | indent(6) }}
      <View className="e2l-scrolls">
      {%- for slot, key in slots.items() %}
        <View className="e2l-candidate e2l-optional">
          {{ common.told("candidate" ~ slot, to) }}
          <Choices name="same{{ slot }}" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="{{ key }}"/>
            <Choice value="Only this record" hotkey="shift+{{ key }}"/>
          </Choices>
        </View>
      {%- endfor %}
      </View>
    </View>
  </View>
</View>
