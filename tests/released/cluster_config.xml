<View>
  <Style>
    .e2l-read-only textarea, .e2l-read-only input, .e2l-read-only form { display: none; }
    .e2l-findings { border-left: 4px solid #e0a100; padding-left: 0.5em; }
    .e2l-columns { display: grid; grid-template-columns: 3fr 2fr; gap: 1.5em; }
    .e2l-records { max-height: calc(100vh - 250px); overflow-y: auto; font-size: 0.92em; }
  </Style>
  <View className="e2l-columns">
    <View>
      <Header value="$summary" size="5"/>
      <Labels name="label" toName="text">
        <Label value="Evidence" background="#2e9e5b" hotkey="e"/>
        <Label value="Wrong record" background="#e00000" hotkey="w"/>
        <Label value="Part A" background="#0060ff" hotkey="a"/>
        <Label value="Part B" background="#ff9000" hotkey="b"/>
        <Label value="Part C" background="#a000ff" hotkey="c"/>
        <Label value="Part D" background="#00b8c8" hotkey="d"/>
        <Label value="Part E" background="#806040" hotkey="5"/>
      </Labels>
      <View className="e2l-records">
        <Text name="text" value="$text"/>
      </View>
    </View>
    <View>
      <Choices name="verdict" toName="text" choice="single-radio" showInline="true">
        <Choice value="One entity" hotkey="o"/>
        <Choice value="Several entities" hotkey="s"/>
      </Choices>
      <View className="e2l-read-only e2l-findings">
        <TextArea name="findings" toName="text" editable="false" maxSubmissions="1" rows="1"/>
      </View>
      <View visibleWhen="choice-unselected" whenTagName="verdict" whenChoiceValue="Several entities">
        <Header value="Name (hover, then the pencil, to edit)" size="5"/>
        <TextArea name="name" toName="text" editable="true" maxSubmissions="1" rows="1" placeholder="Type a name"/>
        <View className="e2l-read-only">
          <TextArea name="alternatives" toName="text" editable="false" maxSubmissions="1" rows="1"/>
        </View>
        <Choices name="pick" toName="text" choice="single" showInline="true">
          <Choice value="Use 2" hotkey="2"/>
          <Choice value="Use 3" hotkey="3"/>
        </Choices>
      </View>
      <View visibleWhen="choice-selected" whenTagName="verdict" whenChoiceValue="Several entities">
        <Header value="Parts (to move a record, mark any of its words)" size="5"/>
        <TextArea name="parts" toName="text" editable="true" rows="1" placeholder="C: name of another part"/>
      </View>
      <Header value="Same entity as cluster" size="5"/>
      <TextArea name="same_as" toName="text" editable="true" rows="1" placeholder="Cluster id"/>
    </View>
  </View>
</View>
