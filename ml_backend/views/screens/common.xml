{% macro told(name, to, class="") -%}
<View className="{{ ('e2l-told e2l-optional ' ~ class) | trim }}"><TextArea name="{{ name }}" toName="{{ to }}" editable="false" maxSubmissions="1" rows="1"/></View>
{%- endmacro %}

{#- Without a limit, what is typed is added below the suggestion, which saves deleting that. #}
{% macro typed(name, to, placeholder, class="e2l-one") -%}
<View className="e2l-typed {{ class }}"><TextArea name="{{ name }}" toName="{{ to }}" editable="true" rows="1" placeholder="{{ placeholder }}"/></View>
{%- endmacro %}

{% macro note(text, class) -%}
<View className="{{ class }}"><Header value="{{ text }}" size="5"/></View>
{%- endmacro %}

{#- The style sheet shows those acts that the controls call for at the moment. #}
{% macro headline(to, acts) -%}
<View className="e2l-headline">
  {{ told("headline", to) }}
  <Header value="Submit will" size="5"/>
  {%- for act, text in acts.items() %}
  {{ note(text, "e2l-act e2l-act-" ~ act) }}
  {%- endfor %}
</View>
{%- endmacro %}

{% macro name(to) -%}
<View className="e2l-name">
  {{ note("Name", "e2l-name-title") }}
  {{ typed("name", to, "Type a better name, then Enter") }}
  {{ told("confirmed", to, "e2l-confirmed") }}
  <View className="e2l-pick">
    <Choices name="pick" toName="{{ to }}" choice="single">
      <Choice value="Use 2" hotkey="2"/>
      <Choice value="Use 3" hotkey="3"/>
      <Choice value="Top terms" hotkey="t"/>
    </Choices>
    {{ told("alternatives", to, "e2l-alternatives") }}
    {{ told("terms", to, "e2l-terms") }}
  </View>
</View>
{%- endmacro %}
