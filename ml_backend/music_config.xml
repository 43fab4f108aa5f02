<View>
  <Labels name="label" toName="text">
    <Label value="TITLE" background="#2e9e5b" hotkey="t"/>
    <Label value="PERSON" background="#0060ff" hotkey="p"/>
    <Label value="VERSION" background="#ff9000" hotkey="v"/>
  </Labels>
  <Text name="text" value="$text"/>
</View>
