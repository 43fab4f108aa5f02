<View>
  <Style>
    .e2l-read-only textarea, .e2l-read-only input, .e2l-read-only form { display: none; }
    .e2l-record { font-size: 1.15em; max-height: 30vh; overflow-y: auto; }
    .e2l-findings { border-left: 4px solid #e0a100; padding-left: 0.5em; }
  </Style>
  <Labels name="label" toName="text">
    <Label value="Evidence" background="#2e9e5b" hotkey="e"/>
  </Labels>
  <View className="e2l-record">
    <Text name="text" value="$text"/>
  </View>

  <Header value="Entity name (hover, then the pencil, to edit)" size="5"/>
  <TextArea name="name" toName="text" editable="true" maxSubmissions="1" rows="1" placeholder="Type a name"/>
  <View className="e2l-read-only">
    <TextArea name="alternatives" toName="text" editable="false" maxSubmissions="1" rows="1"/>
  </View>
  <Choices name="pick" toName="text" choice="single" showInline="true">
    <Choice value="Use 2" hotkey="2"/>
    <Choice value="Use 3" hotkey="3"/>
  </Choices>

  <Header value="Cluster (edit the id to move the record)" size="5"/>
  <TextArea name="cluster" toName="text" editable="true" maxSubmissions="1" rows="1" placeholder="Cluster id"/>
  <View className="e2l-read-only e2l-findings">
    <TextArea name="findings" toName="text" editable="false" maxSubmissions="1" rows="1"/>
  </View>
  <Choices name="flags" toName="text" choice="multiple" showInline="true">
    <Choice value="Wrong record" hotkey="w"/>
    <Choice value="Mixed cluster" hotkey="m"/>
    <Choice value="Duplicate cluster" hotkey="d"/>
  </Choices>
</View>
