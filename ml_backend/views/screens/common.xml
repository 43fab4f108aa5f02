{% macro told(name, to, class="") -%}
<View className="e2l-told e2l-optional {{ class }}"><TextArea name="{{ name }}" toName="{{ to }}" editable="false" maxSubmissions="1" rows="1"/></View>
{%- endmacro %}

{% macro typed(name, to, placeholder, one=true) -%}
<View className="e2l-typed{{ ' e2l-one' if one }}"><TextArea name="{{ name }}" toName="{{ to }}" editable="true" rows="1" placeholder="{{ placeholder }}"/></View>
{%- endmacro %}

{% macro name(to) -%}
<View className="e2l-name">
  <Header value="Name" size="5"/>
  {{ typed("name", to, "Type a better name") }}
  {{ told("confirmed", to, "e2l-confirmed") }}
  <View className="e2l-pick e2l-optional">
    <Choices name="pick" toName="{{ to }}" choice="single">
      <Choice value="Use 2" hotkey="2"/>
      <Choice value="Use 3" hotkey="3"/>
    </Choices>
    {{ told("alternatives", to) }}
  </View>
  <View className="e2l-pick e2l-optional">
    <Choices name="use_terms" toName="{{ to }}" choice="single"><Choice value="Top terms" hotkey="t"/></Choices>
    {{ told("terms", to) }}
  </View>
</View>
{%- endmacro %}
