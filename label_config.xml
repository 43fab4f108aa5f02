<View className="e2l">
  <Style>
.e2l { font-size: 14px; line-height: 1.35; }
.e2l .lsf-text-area, .e2l .lsf-text-area *, .e2l .lsf-choices, .e2l .lsf-choices *, .e2l .lsf-labels, .e2l h4 { margin: 0 !important; }
.e2l h4, .e2l-quiet { font-size: 12px; line-height: 18px; color: var(--color-neutral-content-subtler); }
.e2l .lsf-row, .e2l .lsf-row div, .e2l .lsf-row p { min-height: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; }
.e2l .lsf-row p, .e2l .lsf-richtext__container { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
.e2l .lsf-choice, .e2l .lsf-choice__item, .e2l label { padding: 0; align-items: center; font-size: 13px; line-height: 22px; white-space: nowrap; }
.e2l .ant-input { height: 26px; min-height: 0; padding: 0 6px; font-size: 13px; }
.e2l .ant-form-item-control-input { min-height: 0; }
.e2l-columns { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 16px; align-items: start; }
.e2l-column { display: flex; flex-direction: column; gap: 6px; max-height: calc(100vh - 160px); }
.e2l-scrolls { min-height: 0; overflow-y: auto; }
.e2l-told form, .e2l-told .lsf-textarea__actions, .e2l .e2l-optional:not(:has(.lsf-row)) { display: none; }
.e2l-headline { font-size: 15px; font-weight: 600; margin-bottom: 8px; }
.e2l-findings { flex: none; max-height: 115px; overflow-y: auto; padding-left: 8px; border-left: 3px solid #e0a100; font-size: 13px; }
.e2l-name { padding-left: 8px; border-left: 3px dashed #9a9a9a; }
.e2l-name:has(.e2l-confirmed .lsf-row) { border-left: 3px solid #2e9e5b; }
.e2l-name:has(.e2l-confirmed .lsf-row) .e2l-typed, .e2l-confirmed { color: #2e9e5b; }
.e2l-confirmed { font-size: 12px; }
.e2l-typed .lsf-text-area { display: flex; flex-direction: column-reverse; }
.e2l-typed .lsf-row { font-size: 16px; font-weight: 600; line-height: 24px; }
.e2l-typed .lsf-textarea__actions { position: static; display: flex; opacity: 1; visibility: visible; }
.e2l-typed .lsf-textarea__region { display: flex; flex-direction: row; align-items: center; gap: 4px; }
.e2l-typed button { width: 22px; min-width: 0; height: 22px; min-height: 0; padding: 2px; border: 0; background: none; opacity: 0.6; }
.e2l-small .e2l-typed .lsf-row { font-size: 13px; font-weight: 400; }
.e2l-one .lsf-row:not(:last-child) p, .e2l-one:has(form input:not(:placeholder-shown)) p, .e2l-name:has(input:checked) .e2l-typed p { text-decoration: line-through; opacity: 0.5; }
.e2l-name:has(input:checked) .e2l-typed { pointer-events: none; opacity: 0.6; }
.e2l-pick { display: grid; grid-template-columns: 104px minmax(0, 1fr); font-size: 13px; line-height: 22px; }
.e2l .e2l-pick .lsf-row p { white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.e2l-pick:not(:has(.lsf-row + .lsf-row)) .lsf-choice + .lsf-choice { display: none; }
.e2l-candidate { margin-bottom: 6px; padding: 3px 8px; border: 1px solid var(--color-neutral-border); border-radius: 6px; font-size: 13px; }
.e2l-candidate .lsf-row:first-child p::first-line { font-weight: 600; }
.e2l .e2l-candidate .lsf-row + .lsf-row p { padding-left: 12px; text-indent: -12px; }
.e2l-candidate:has(input:checked) { border: 2px solid #2e9e5b; }
.e2l-record { flex: none; max-height: 40vh; overflow-y: auto; }
.e2l-record .lsf-richtext, .e2l-record .lsf-richtext__container { padding: 0; font-size: 17px; }
  </Style>
  <View className="e2l-told e2l-optional e2l-headline"><TextArea name="headline" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
  <View className="e2l-columns">
    <View className="e2l-column">
      <View className="e2l-record"><Text name="text" value="$text"/></View>
      <Labels name="label" toName="text"><Label value="Evidence" background="#2e9e5b" hotkey="e"/></Labels>
      <View className="e2l-told e2l-optional e2l-findings"><TextArea name="findings" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
      <Choices name="flags" toName="text" choice="multiple">
        <Choice value="This record does not belong to its cluster" alias="Wrong record" hotkey="w"/>
      </Choices>
      <View className="e2l-findings e2l-optional">
        <View className="e2l-told e2l-optional "><TextArea name="split" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        <Choices name="whole" toName="text" choice="single"><Choice value="No, it is one entity" hotkey="m"/></Choices>
      </View>
      <View className="e2l-told e2l-optional e2l-candidate e2l-scrolls"><TextArea name="mates" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
      <View className="e2l-small">
        <Header value="Cluster (type another id to move the record)" size="5"/>
        <View className="e2l-typed e2l-one"><TextArea name="cluster" toName="text" editable="true" rows="1" placeholder="Cluster id"/></View>
      </View>
    </View>
    <View className="e2l-column">
      <View className="e2l-name">
        <Header value="Name" size="5"/>
        <View className="e2l-typed e2l-one"><TextArea name="name" toName="text" editable="true" rows="1" placeholder="Type a better name"/></View>
        <View className="e2l-told e2l-optional e2l-confirmed"><TextArea name="confirmed" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        <View className="e2l-pick e2l-optional">
          <Choices name="pick" toName="text" choice="single">
            <Choice value="Use 2" hotkey="2"/>
            <Choice value="Use 3" hotkey="3"/>
          </Choices>
          <View className="e2l-told e2l-optional "><TextArea name="alternatives" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        </View>
        <View className="e2l-pick e2l-optional">
          <Choices name="use_terms" toName="text" choice="single"><Choice value="Top terms" hotkey="t"/></Choices>
          <View className="e2l-told e2l-optional "><TextArea name="terms" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
        </View>
      </View>
      <View className="e2l-scrolls">
        <View className="e2l-candidate e2l-optional">
          <View className="e2l-told e2l-optional "><TextArea name="candidate1" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <Choices name="same1" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="a"/>
            <Choice value="Only this record" hotkey="shift+a"/>
          </Choices>
        </View>
        <View className="e2l-candidate e2l-optional">
          <View className="e2l-told e2l-optional "><TextArea name="candidate2" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <Choices name="same2" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="s"/>
            <Choice value="Only this record" hotkey="shift+s"/>
          </Choices>
        </View>
        <View className="e2l-candidate e2l-optional">
          <View className="e2l-told e2l-optional "><TextArea name="candidate3" toName="text" editable="false" maxSubmissions="1" rows="1"/></View>
          <Choices name="same3" toName="text" choice="single" layout="inline">
            <Choice value="Same entity" hotkey="d"/>
            <Choice value="Only this record" hotkey="shift+d"/>
          </Choices>
        </View>
      </View>
    </View>
  </View>
</View>
